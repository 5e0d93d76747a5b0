local floor, taken, count = math.floor, {}, 0
local function clashes(other, first, last) return other and other[1] <= last and first <= other[2] end

local function book(first, last)
  local low, high = 1, #taken + 1
  while low < high do
    local middle = floor((low + high) / 2)
    if taken[middle][1] < first then low = middle + 1 else high = middle end
  end
  if clashes(taken[low - 1], first, last) or clashes(taken[low], first, last) then return false end
  table.insert(taken, low, { first, last })
  if #taken > 200 then table.remove(taken, first % 200 + 1) end
  return true
end

for i = 1, 500000 do
  local first = i * i % 100003
  if book(first, first + i % 300) then count = count + 1 end
end
print(count)
