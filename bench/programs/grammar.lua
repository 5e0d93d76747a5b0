local function letter(test)
  return function(text, at)
    if text[at] and test(text[at]) then return text[at], at + 1 end
  end
end

local function either(a, b)
  return function(text, at)
    local first, after = a(text, at)
    local second, later = b(text, at)
    if first then return first, after end
    return second, later
  end
end

local function sequence(combine, ...)
  local parsers = { ... }
  return function(text, at)
    local values = {}
    for i, parser in ipairs(parsers) do
      values[i], at = parser(text, at)
      if not at then return end
    end
    return combine(unpack(values)), at
  end
end

local function is(wanted) return function(c) return c == wanted end end
local digit, bracket = sequence(tonumber, letter(function(c) return c >= "0" and c <= "9" end))
local sign = letter(function(c) return c == "+" or c == "*" end)
local function term(text, at) return either(digit, bracket)(text, at) end
bracket = sequence(function(_, a, op, b) return (op == "+" and a + b or a * b) % 101 end,
  letter(is "("), term, sign, term, letter(is ")"))

local function source(depth)
  return depth == 0 and "7" or "(" .. source(depth - 1) .. (depth % 2 == 1 and "+" or "*") .. source(depth - 1) .. ")"
end
local text, total = {}, 0
for c in source(12):gmatch(".") do text[#text + 1] = c end
for _ = 1, 60 do total = total + term(text, 1) end
print(total)
