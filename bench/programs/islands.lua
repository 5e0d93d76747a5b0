local n, parents, edges, total = 50000, {}, {}, 0
local function root(i)
  while parents[i] ~= i do
    parents[i] = parents[parents[i]]
    i = parents[i]
  end
  return i
end

for i = 1, n do parents[i] = i end
for i = 1, 400000 do edges[i] = { from = i % n + 1, to = i * i % 49999 + 1, cost = i * 7919 % 1000003 } end
table.sort(edges, function(a, b) return a.cost < b.cost end)
for _, edge in ipairs(edges) do
  local a, b = root(edge.from), root(edge.to)
  if a ~= b then parents[a], total = b, total + edge.cost end
end
print(string.format("%d", total))
