local function turned(list, onto)
  if not list then return onto end
  return turned(list[2], { list[1], onto })
end

local function merged(a, b)
  local done
  while a and b do
    if b[1] < a[1] then a, b = b, a end
    done, a = { a[1], done }, a[2]
  end
  return turned(done, a or b)
end

local function sorted(numbers, low, high)
  if low == high then return { numbers[low] } end
  local middle = math.floor((low + high - 1) / 2)
  return merged(sorted(numbers, low, middle), sorted(numbers, middle + 1, high))
end

local total = 0
for k = 1000, 1100 do
  local numbers = {}
  for i = 1, 4000 do numbers[i] = i * k % 4999 end
  total = total + sorted(numbers, 1, 4000)[2][1]
end
print(total)
