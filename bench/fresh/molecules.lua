-- The total mass of random chemical formulas with nested brackets.
local byte, sub = string.byte, string.sub
local MASS = {H = 1, C = 12, N = 14, O = 16, Na = 23, Cl = 35, Fe = 56}
local ELEMENTS = {"H", "C", "N", "O", "Na", "Cl", "Fe"}
local OPEN, CLOSE = byte("()", 1, 2)
local state = 17
local function roll(n)
  state = state * 48271 % 2147483647
  return state % n + 1
end
local function islower(c) return c >= 97 and c <= 122 end
local function isdigit(c) return c >= 48 and c <= 57 end

local function formula(depth)
  local text = ""
  for _ = 1, roll(3) + 1 do
    local part = depth > 0 and roll(3) == 1 and "(" .. formula(depth - 1) .. ")"
                 or ELEMENTS[roll(7)]
    local times = roll(12)
    text = times == 1 and text .. part or text .. part .. times
  end
  return text
end

local function weigh(text, i)
  local total = 0
  while i <= #text and byte(text, i) ~= CLOSE do
    local mass
    if byte(text, i) == OPEN then
      mass, i = weigh(text, i + 1)
    else
      local stop = i < #text and islower(byte(text, i + 1)) and i + 1 or i
      mass, i = MASS[sub(text, i, stop)], stop + 1
    end
    local start = i
    while i <= #text and isdigit(byte(text, i)) do i = i + 1 end
    total = total + mass * (i > start and tonumber(sub(text, start, i - 1)) or 1)
  end
  return total, i + 1
end

local total = 0
for _ = 1, 80000 do total = total + weigh(formula(3), 1) end
print(string.format("%d", total))
