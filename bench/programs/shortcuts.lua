local n, distance, total = 260, {}, 0
for i = 1, n do
  distance[i] = {}
  for j = 1, n do distance[i][j] = i == j and 0 or (i * 31 + j * j * 17) % 1000 + 1 end
end
local min = math.min
for k = 1, n do for i = 1, n do for j = 1, n do
  distance[i][j] = min(distance[i][j], distance[i][k] + distance[k][j])
end end end
for i = 1, n do for j = 1, n do total = total + distance[i][j] end end
print(total)
