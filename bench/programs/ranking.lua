local count, damping, links, rank, most = 5000, 0.85, {}, {}, 0
for i = 1, count do
  local targets = {}
  for k = 1, i % 9 + 1 do targets[k] = "page" .. i * k * k % 5000 + 1 end
  links["page" .. i], rank["page" .. i] = targets, 1 / count
end
for _ = 1, 60 do
  local next = {}
  for page in pairs(links) do next[page] = (1 - damping) / count end
  for page, targets in pairs(links) do
    for _, target in ipairs(targets) do next[target] = next[target] + damping * rank[page] / #targets end
  end
  rank = next
end
for _, each in pairs(rank) do most = math.max(most, each) end
print(math.floor(1e6 * most))
