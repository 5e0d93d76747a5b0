local byte = string.byte
local function is_digit(c) return c >= 48 and c <= 57 end
local function is_letter(c) return c >= 97 and c <= 122 or c >= 65 and c <= 90 end

local function tokenize(text)
  local tokens, i = {}, 1
  while i <= #text do
    local start, c = i, byte(text, i)
    i = i + 1
    if c ~= 32 and c ~= 10 then
      local kind = is_digit(c) and "number" or is_letter(c) and "name" or "sign"
      while kind ~= "sign" and i <= #text and (is_letter(byte(text, i)) or is_digit(byte(text, i))) do
        i = i + 1
      end
      tokens[#tokens + 1] = { kind = kind, text = text:sub(start, i - 1) }
    end
  end
  return tokens
end

local lines, total = {}, 0
for i = 1, 5000 do lines[i] = "total" .. i % 50 .. " = (price + " .. 7 * i .. ") * count;\n" end
local text = table.concat(lines)
for _ = 1, 20 do
  for _, token in ipairs(tokenize(text)) do
    total = total + (token.kind == "number" and tonumber(token.text) or #token.text)
  end
end
print(string.format("%d", total))
