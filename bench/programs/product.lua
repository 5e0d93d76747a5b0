local function multiply(a, b)
  local product = {}
  for i, row in ipairs(a) do
    local result = {}
    for j = 1, #b[1] do
      local total = 0
      for k = 1, #row do total = total + row[k] * b[k][j] end
      result[j] = total
    end
    product[i] = result
  end
  return product
end

local n, a, total = 250, {}, 0
for i = 1, n do
  a[i] = {}
  for j = 1, n do a[i][j] = (i * j) % 7 / 4 end
end
for _, row in ipairs(multiply(a, a)) do
  for _, x in ipairs(row) do total = total + x end
end
print(math.floor(total + 0.5))
