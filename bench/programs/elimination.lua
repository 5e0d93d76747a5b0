local abs, n, rows, total = math.abs, 250, {}, 0
for i = 1, n do
  rows[i] = {}
  for j = 1, n + 1 do rows[i][j] = (i * j * j + i * i) % 101 + (i == j and 100 or 0) end
end
for k = 1, n do
  local pivot = k
  for i = k, n do
    if abs(rows[i][k]) > abs(rows[pivot][k]) then pivot = i end
  end
  rows[k], rows[pivot] = rows[pivot], rows[k]
  local top, scale = rows[k], rows[k][k]
  for j = 1, n + 1 do top[j] = top[j] / scale end
  for i, row in ipairs(rows) do
    local factor = row[k]
    if i ~= k then
      for j = 1, n + 1 do row[j] = row[j] - factor * top[j] end
    end
  end
end
for _, row in ipairs(rows) do total = total + row[n + 1] end
print(math.floor(1000 * total + 0.5))
