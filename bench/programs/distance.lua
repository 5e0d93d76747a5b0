local min = math.min
local function distance(a, b)
  local previous = {}
  for j = 0, #b do previous[j + 1] = j end
  for i = 1, #a do
    local current, x = { i }, a:byte(i)
    for j = 1, #b do
      current[j + 1] = min(previous[j + 1] + 1, current[j] + 1, previous[j] + (x ~= b:byte(j) and 1 or 0))
    end
    previous = current
  end
  return previous[#previous]
end

local function word(seed)
  local letters = {}
  for i = 1, 60 do letters[i] = string.char(97 + (seed * i * i + i) % 7) end
  return table.concat(letters)
end

local total = 0
for i = 1, 40 do
  for j = 1, 40 do total = total + distance(word(i), word(j)) end
end
print(total)
