local function is_wall(x, y) return (x * x + 3 * x + 2 * x * y + y + y * y) % 7 == 0 end

local size, steps = 700, { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } }
local distance, queue, head, count, farthest = { [1001] = 0 }, { { 1, 1 } }, 1, 1, 0
while queue[head] do
  local x, y = queue[head][1], queue[head][2]
  head = head + 1
  for _, step in ipairs(steps) do
    local nx, ny = x + step[1], y + step[2]
    local key = nx * 1000 + ny
    if nx >= 1 and nx <= size and ny >= 1 and ny <= size and not is_wall(nx, ny) and not distance[key] then
      distance[key] = distance[x * 1000 + y] + 1
      count, farthest = count + 1, math.max(farthest, distance[key])
      queue[count] = { nx, ny }
    end
  end
end
print(count .. " " .. farthest)
