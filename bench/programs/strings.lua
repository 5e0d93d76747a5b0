local total = 0
for round = 1, 200 do
  local items = {}
  for i = 1, 2000 do items[i] = "item" .. i * round end
  local line = table.concat(items, ",")
  for word in line:gmatch("[^,]+") do
    if word:sub(-1) == "7" then total = total + #word:upper() end
  end
  total = total + #line:gsub("item", "x")
end
print(total)
