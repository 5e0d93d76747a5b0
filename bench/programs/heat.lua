local abs, max = math.abs, math.max
local rate, cells, now, next, energy = 0.2, 1000, {}, {}, 0
for i = 1, cells do
  now[i] = math.sin(math.pi * i / cells) ^ 2
  next[i] = now[i]
end
for _ = 1, 8000 do
  for i = 2, cells - 1 do next[i] = now[i] + rate * (now[i - 1] - 2 * now[i] + now[i + 1]) end
  now, next = next, now
  local most = 0
  for i = 1, cells do most = max(most, abs(now[i])) end
  energy = energy + most
end
print(math.floor(energy + 0.5))
