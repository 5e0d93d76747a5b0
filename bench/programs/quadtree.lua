local abs, max = math.abs, math.max
local function quad(x, y, half) return { x = x, y = y, half = half, points = {}, parts = false } end

local function add(q, p)
  if not q.parts and #q.points < 4 then return table.insert(q.points, p) end
  local h = q.half / 2
  q.parts = q.parts or { quad(q.x - h, q.y - h, h), quad(q.x + h, q.y - h, h), quad(q.x - h, q.y + h, h), quad(q.x + h, q.y + h, h) }
  add(q.parts[1 + (p[1] > q.x and 1 or 0) + (p[2] > q.y and 2 or 0)], p)
end

local function near(q, x, y, reach)
  if max(abs(q.x - x), abs(q.y - y)) > q.half + reach then return 0 end
  local count = 0
  for _, p in ipairs(q.points) do
    if max(abs(p[1] - x), abs(p[2] - y)) <= reach then count = count + 1 end
  end
  for i = 1, q.parts and 4 or 0 do count = count + near(q.parts[i], x, y, reach) end
  return count
end

local points, root, total = {}, quad(512, 512, 512), 0
for i = 1, 50000 do
  points[i] = { i * i % 10007 / 10, i * 7919 % 9973 / 10 }
  add(root, points[i])
end
for _, p in ipairs(points) do total = total + near(root, p[1], p[2], 5.05) end
print(total)
