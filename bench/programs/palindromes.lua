local function grown(text, left, right)
  local count = 0
  while left >= 1 and right <= #text and text:byte(left) == text:byte(right) do
    count, left, right = count + 1, left - 1, right + 1
  end
  return count
end
local letters, parity, total = {}, { [0] = 0 }, 0
for i = 1, 166666 do parity[i] = (parity[math.floor(i / 2)] + i) % 2 end
for i = 1, 500000 do letters[i] = string.char(97 + parity[math.floor(i / 3)]) end
local text = table.concat(letters)
for i = 1, #text do total = total + grown(text, i, i) + grown(text, i, i + 1) end
print(total)
