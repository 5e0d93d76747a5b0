local function compress(text)
  local codes, count, output, word = {}, 128, {}, ""
  for i = 0, 127 do codes[string.char(i)] = i end
  for i = 1, #text do
    local c = text:sub(i, i)
    local longer = word .. c
    if codes[longer] then
      word = longer
    else
      output[#output + 1] = codes[word]
      codes[longer], count = count, count + 1
      word = c
    end
  end
  output[#output + 1] = codes[word]
  return output
end

local numbers, total = {}, 0
for i = 1, 40000 do numbers[i] = i * i % 977 end
local text = table.concat(numbers, " ")
for _ = 1, 15 do
  for _, code in ipairs(compress(text)) do total = total + code end
end
print(string.format("%d", total))
