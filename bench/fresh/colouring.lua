-- The colours that a greedy method needs for random graphs, taking the busiest vertices first.
local function clashes(n, percent, seed)
  local neighbours = {}
  for v = 1, n do neighbours[v] = {} end
  for a = 1, n do
    for b = a + 1, n do
      seed = seed * 16807 % 2147483647
      if seed % 100 < percent then
        local from, to = neighbours[a], neighbours[b]
        from[#from + 1], to[#to + 1] = b, a
      end
    end
  end
  return neighbours
end

local function paint(neighbours)
  local order, colour, most = {}, {}, 0
  for v = 1, #neighbours do order[v], colour[v] = v, 0 end
  table.sort(order, function(a, b)
    local x, y = #neighbours[a], #neighbours[b]
    return x > y or (x == y and a < b)
  end)
  for _, v in ipairs(order) do
    local taken, list = {}, neighbours[v]
    for i = 1, #list do taken[colour[list[i]]] = true end
    local c = 1
    while taken[c] do c = c + 1 end
    colour[v] = c
  end
  for v = 1, #colour do most = math.max(most, colour[v]) end
  return most
end

local total, worst = 0, 0
for trial = 1, 800 do
  local needed = paint(clashes(120, 10 + trial % 30, trial))
  total, worst = total + needed, math.max(worst, needed)
end
print(total .. " " .. worst)
