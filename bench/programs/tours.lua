local MOVES = { { 1, 2 }, { 2, 1 }, { 2, -1 }, { 1, -2 }, { -1, -2 }, { -2, -1 }, { -2, 1 }, { -1, 2 } }
local function tours(visited, side, x, y, left)
  if left == 0 then return 1 end
  visited[(y - 1) * side + x] = true
  local count = 0
  for _, move in ipairs(MOVES) do
    local u, v = x + move[1], y + move[2]
    if u >= 1 and u <= side and v >= 1 and v <= side and not visited[(v - 1) * side + u] then
      count = count + tours(visited, side, u, v, left - 1)
    end
  end
  visited[(y - 1) * side + x] = false
  return count
end
local visited = {}
for i = 1, 25 do visited[i] = false end
print(tours(visited, 5, 1, 1, 24))
