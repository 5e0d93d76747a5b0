local function partitions(total)
  local known = {}
  local function ways(n, largest)
    if n == 0 then return 1 end
    if n < 0 or largest == 0 then return 0 end
    local row = known[n] or {}
    known[n] = row
    if not row[largest] then
      row[largest] = (ways(n - largest, largest) + ways(n, largest - 1)) % 1000003
    end
    return row[largest]
  end
  return ways(total, total)
end

local total = 0
for n = 200, 240 do total = total + partitions(n) end
print(total)
