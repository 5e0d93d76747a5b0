local PARTS = { { 1000, "M" }, { 900, "CM" }, { 500, "D" }, { 400, "CD" }, { 100, "C" }, { 90, "XC" },
  { 50, "L" }, { 40, "XL" }, { 10, "X" }, { 9, "IX" }, { 5, "V" }, { 4, "IV" }, { 1, "I" } }
local WORTH = {}
for _, part in ipairs(PARTS) do if #part[2] == 1 then WORTH[part[2]:byte()] = part[1] end end
local function roman(n)
  local text = ""
  for _, part in ipairs(PARTS) do
    while n >= part[1] do text, n = text .. part[2], n - part[1] end
  end
  return text
end
local function arabic(text)
  local total, previous = 0, 0
  for i = 1, #text do
    local value = WORTH[text:byte(i)]
    total, previous = total + (value > previous and value - 2 * previous or value), value
  end
  return total
end
local total = 0
for i = 1, 400000 do total = total + arabic(roman(i % 3999 + 1)) end
print(total)
