-- The number of bridges in sparse random graphs, found by depth-first search with low links.
local min = math.min
local function contains(list, x)
  for i = 1, #list do if list[i] == x then return true end end
  return false
end
local function randomgraph(n, m, seed)
  local adjacent = {}
  for v = 1, n do adjacent[v] = {} end
  for _ = 1, m do
    seed = seed * 48271 % 2147483647
    local a = seed % n + 1
    seed = seed * 48271 % 2147483647
    local b = seed % n + 1
    local from, to = adjacent[a], adjacent[b]
    if a ~= b and not contains(from, b) then from[#from + 1], to[#to + 1] = b, a end
  end
  return adjacent
end
local function countbridges(adjacent)
  local entered, clock, found = {}, 0, 0
  for v = 1, #adjacent do entered[v] = 0 end
  local function visit(v, parent)
    clock = clock + 1
    entered[v] = clock
    local low = clock
    for _, w in ipairs(adjacent[v]) do
      if entered[w] == 0 then
        local reach = visit(w, v)
        if reach > entered[v] then found = found + 1 end
        low = min(low, reach)
      elseif w ~= parent then
        low = min(low, entered[w])
      end
    end
    return low
  end
  for v = 1, #adjacent do if entered[v] == 0 then visit(v, 0) end end
  return found
end
local total = 0
for seed = 1, 600 do total = total + countbridges(randomgraph(1500, 2000, seed)) end
print(total)
