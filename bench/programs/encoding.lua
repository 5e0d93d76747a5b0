local band, rshift = bit.band, bit.rshift
local alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

local function look_and_say(text)
  local out, start = {}, 1
  for i = 2, #text + 1 do
    if text:byte(i) ~= text:byte(start) then
      out[#out + 1], start = (i - start) .. text:sub(start, start), i
    end
  end
  return table.concat(out)
end

local text, out, total = "1", {}, 0
for _ = 1, 50 do text = look_and_say(text) end
for i = 1, #text - 2, 3 do
  local a, b, c = text:byte(i, i + 2)
  local word = a * 65536 + b * 256 + c
  for shift = 18, 0, -6 do out[#out + 1] = alphabet:byte(band(rshift(word, shift), 63) + 1) end
end
for _, byte in ipairs(out) do total = total + byte end
print(#text .. " " .. total)
