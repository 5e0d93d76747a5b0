local abs = math.abs
local function solutions(columns, n)
  if #columns == n then return 1 end
  local row, total = #columns + 1, 0
  for column = 1, n do
    local free = true
    for r, c in ipairs(columns) do
      if c == column or abs(c - column) == row - r then free = false break end
    end
    if free then
      columns[row] = column
      total = total + solutions(columns, n)
      columns[row] = nil
    end
  end
  return total
end
print(solutions({}, 11))
