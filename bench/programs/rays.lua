local sqrt, Vec = math.sqrt, {}
local function vec(x, y, z) return setmetatable({ x = x, y = y, z = z }, Vec) end
function Vec.__sub(a, b) return vec(a.x - b.x, a.y - b.y, a.z - b.z) end
function Vec.__mul(k, a) return vec(k * a.x, k * a.y, k * a.z) end
local function dot(a, b) return a.x * b.x + a.y * b.y + a.z * b.z end
local function unit(a) return 1 / sqrt(dot(a, a)) * a end

local function hit(sphere, ray)
  local along = dot(sphere.centre, ray)
  local gap = sphere.radius * sphere.radius - dot(sphere.centre, sphere.centre) + along * along
  return gap >= 0 and along - sqrt(gap)
end

local function shade(spheres, ray)
  local nearest, distance = nil, math.huge
  for _, sphere in ipairs(spheres) do
    local t = hit(sphere, ray)
    if t and t < distance then nearest, distance = sphere, t end
  end
  return nearest and math.max(0, -dot(unit(distance * ray - nearest.centre), ray)) or 0
end

local spheres, total = {}, 0
for i = 1, 20 do
  spheres[i] = { centre = vec(math.sin(i) * 4, math.cos(3 * i) * 4, 10 + i % 5), radius = 1 + i % 2 }
end
for x = -200, 200 do
  for y = -200, 200 do total = total + shade(spheres, unit(vec(x, y, 400))) end
end
print(math.floor(total))
