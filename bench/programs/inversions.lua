local band, sums = bit.band, {}
local function add(i)
  while i <= #sums do sums[i] = sums[i] + 1; i = i + band(i, -i) end
end
local function below(i)
  local total = 0
  while i > 0 do total = total + sums[i]; i = i - band(i, -i) end
  return total
end
for i = 1, 50000 do sums[i] = 0 end
local seed, total = 7, 0
for seen = 0, 999999 do
  seed = seed * 16807 % 2147483647
  total = total + seen - below(seed % 50000 + 1)
  add(seed % 50000 + 1)
end
print(total)
