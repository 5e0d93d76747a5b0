local sqrt = math.sqrt

local function advance(bodies, dt)
  local n = #bodies
  for i = 1, n do
    local a = bodies[i]
    local x, y, z, vx, vy, vz, mass = a.x, a.y, a.z, a.vx, a.vy, a.vz, a.mass
    for j = i + 1, n do
      local b = bodies[j]
      local dx, dy, dz = x - b.x, y - b.y, z - b.z
      local distance = sqrt(dx * dx + dy * dy + dz * dz)
      local scale = dt / (distance * distance * distance)
      local pull = b.mass * scale
      vx = vx - dx * pull
      vy = vy - dy * pull
      vz = vz - dz * pull
      pull = mass * scale
      b.vx = b.vx + dx * pull
      b.vy = b.vy + dy * pull
      b.vz = b.vz + dz * pull
    end
    a.vx, a.vy, a.vz = vx, vy, vz
    a.x, a.y, a.z = x + dt * vx, y + dt * vy, z + dt * vz
  end
end

local bodies = { { x = 0, y = 0, z = 0, vx = 0, vy = 0, vz = 0, mass = 40 } }
for i = 1, 4 do
  bodies[i + 1] = { x = 5.0 * i, y = 0, z = 0.1 * i, vx = 0, vy = sqrt(8 / i), vz = 0, mass = 0.01 / i }
end
for _ = 1, 500000 do advance(bodies, 0.01) end
print(math.floor(bodies[2].x * 1e6))
