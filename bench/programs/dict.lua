local counts, x = {}, 1
for _ = 1, 3000000 do
  x = x * 16807 % 2147483647
  local key = x % 100000 * 7919
  counts[key] = (counts[key] or 0) + 1
end
local words, tally = {}, {}
for i = 1, 5000 do words[i] = "w" .. i end
for _ = 1, 3000000 do
  x = x * 16807 % 2147483647
  local word = words[x % 5000 + 1]
  tally[word] = (tally[word] or 0) + 1
end
local size, most = 0, 0
for _ in pairs(counts) do size = size + 1 end
for _, count in pairs(tally) do most = math.max(most, count) end
print(size .. " " .. most)
