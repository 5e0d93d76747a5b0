local max, targets, deepest = math.max, {}, 0
local function visit(order, seen, target)
  if seen[target] then return end
  seen[target] = true
  for _, need in ipairs(target.needs) do visit(order, seen, need) end
  local depth = 0
  for _, need in ipairs(target.needs) do depth = max(depth, need.depth) end
  target.depth, order[#order + 1] = depth + 1, target.name
end

for i = 1, 5000 do targets[i] = { name = "t" .. i, needs = {}, depth = 0 } end
for i = 2, 5000 do
  for k = 1, 5 do table.insert(targets[i].needs, targets[i * k * 7919 % 10007 % (i - 1) + 1]) end
end
for _ = 1, 80 do
  local order, seen = {}, {}
  for i = #targets, 1, -1 do visit(order, seen, targets[i]) end
end
for _, target in ipairs(targets) do deepest = max(deepest, target.depth) end
print(deepest)
