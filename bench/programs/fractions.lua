local Fraction = {}
local function fraction(above, below)
  local a, b = above, below
  while b > 0 do a, b = b, a % b end
  return setmetatable({ above = above / a, below = below / a }, Fraction)
end
local function promoted(x) return type(x) == "number" and fraction(x, 1) or x end

function Fraction.__add(a, b)
  a, b = promoted(a), promoted(b)
  return fraction(a.above * b.below + b.above * a.below, a.below * b.below)
end

function Fraction.__mul(a, b)
  a, b = promoted(a), promoted(b)
  return fraction(a.above * b.above, a.below * b.below)
end

local total = 0
for p = 1, 400 do
  for q = 1, 400 do
    local x, value = fraction(p, q), 0
    for _, c in ipairs { 3, 1, 4, 1, 5 } do value = value * x + c end
    total = total + value.below % 10
  end
end
print(total)
