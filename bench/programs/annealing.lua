local abs, floor, seed, cities, tour, total = math.abs, math.floor, 1, {}, {}, 0
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n + 1
end
local function gap(a, b) return abs(cities[a].x - cities[b].x) + abs(cities[a].y - cities[b].y) end

for i = 1, 200 do cities[i], tour[i] = { x = random(1000), y = random(1000) }, i end
for step = 1, 1500000 do
  local i, j = random(198) + 1, random(198) + 1
  if i > j then i, j = j, i end
  local change = gap(tour[i - 1], tour[j]) + gap(tour[i], tour[j + 1]) - gap(tour[i - 1], tour[i]) - gap(tour[j], tour[j + 1])
  while change < 100 - floor(step / 15000) and i < j do
    tour[i], tour[j], i, j = tour[j], tour[i], i + 1, j - 1
  end
end
for i = 1, 199 do total = total + gap(tour[i], tour[i + 1]) end
print(total)
