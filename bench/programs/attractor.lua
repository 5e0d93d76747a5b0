local function slope(x, y, z) return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z end
local function advance(x, y, z, h)
  local ax, ay, az = slope(x, y, z)
  local bx, by, bz = slope(x + h / 2 * ax, y + h / 2 * ay, z + h / 2 * az)
  local cx, cy, cz = slope(x + h / 2 * bx, y + h / 2 * by, z + h / 2 * bz)
  local dx, dy, dz = slope(x + h * cx, y + h * cy, z + h * cz)
  return x + h / 6 * (ax + 2 * bx + 2 * cx + dx), y + h / 6 * (ay + 2 * by + 2 * cy + dy),
    z + h / 6 * (az + 2 * bz + 2 * cz + dz)
end
local x, y, z, count = 1, 1, 1, 0
for _ = 1, 1500000 do
  local before = x
  x, y, z = advance(x, y, z, 0.005)
  if before * x < 0 then count = count + 1 end
end
print(count)
