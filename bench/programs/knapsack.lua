local max, items, capacity, best = math.max, {}, 10000, {}
for i = 1, 400 do items[i] = { i * 37 % 91 + 5, i * i % 113 + 1 } end
for i = 0, #items do
  best[i] = {}
  for room = 0, capacity do best[i][room] = 0 end
end
for i, item in ipairs(items) do
  local weight, worth = item[1], item[2]
  for room = 0, capacity do
    local without = best[i - 1][room]
    best[i][room] = weight > room and without or max(without, best[i - 1][room - weight] + worth)
  end
end
print(best[#items][capacity])
