local sin, gravity, drag = math.sin, 9.81, 0.001
local function slope(angle, speed) return speed, -gravity * sin(angle) - drag * speed end

local function advance(f, x, v, dt)
  local ax, av = f(x, v)
  local bx, bv = f(x + dt / 2 * ax, v + dt / 2 * av)
  local cx, cv = f(x + dt / 2 * bx, v + dt / 2 * bv)
  local dx, dv = f(x + dt * cx, v + dt * cv)
  return x + dt / 6 * (ax + 2 * bx + 2 * cx + dx), v + dt / 6 * (av + 2 * bv + 2 * cv + dv)
end

local angle, speed = 1, 0
for _ = 1, 1000000 do angle, speed = advance(slope, angle, speed, 0.001) end
print(math.floor(1000 * angle + 0.5))
