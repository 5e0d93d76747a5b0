local function root(parent, i)
  while parent[i] ~= i do parent[i] = parent[parent[i]]; i = parent[i] end
  return i
end
local function clusters(side, seed)
  local parent, open, count, size = {}, {}, 0, side * side
  local steps = { -1, 1, -side, side }
  for i = 1, size do parent[i], open[i] = i, false end
  for _ = 1, size do
    seed = seed * 16807 % 2147483647
    local i = seed % size + 1
    if not open[i] then
      open[i], count = true, count + 1
      for k = 1, 4 do
        local j = i + steps[k]
        if open[j] then
          local a, b = root(parent, i), root(parent, j)
          if a ~= b then parent[a], count = b, count - 1 end
        end
      end
    end
  end
  return count
end
local total = 0
for seed = 1, 40 do total = total + clusters(200, seed) end
print(total)
