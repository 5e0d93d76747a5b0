local sales, sum = {}, 0
for i = 1, 60000 do sales[i] = { shop = "shop" .. i % 30, month = i % 12 + 1, amount = i * i % 997 } end

for limit = 1, 60 do
  local year, most = {}, 0
  for month = 1, 12 do
    local rows, totals = {}, {}
    for _, row in ipairs(sales) do
      if row.month == month and row.amount > limit then rows[#rows + 1] = row end
    end
    for _, row in ipairs(rows) do totals[row.shop] = (totals[row.shop] or 0) + row.amount end
    for shop, total in pairs(totals) do year[shop] = (year[shop] or 0) + total end
  end
  for _, total in pairs(year) do most = math.max(most, total) end
  sum = sum + most
end
print(sum)
