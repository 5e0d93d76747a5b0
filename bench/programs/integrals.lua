local abs, sin, exp = math.abs, math.sin, math.exp
local function simpson(f, a, b) return (b - a) / 6 * (f(a) + 4 * f((a + b) / 2) + f(b)) end

local function integral(f, a, b, whole)
  local middle = (a + b) / 2
  local left, right = simpson(f, a, middle), simpson(f, middle, b)
  if abs(left + right - whole) < 1e-12 then return left + right end
  return integral(f, a, middle, left) + integral(f, middle, b, right)
end

local curves = { function(x) return sin(x) ^ 2 end, function(x) return exp(-x * x / 50) end, math.sqrt }
local total = 0
for _, f in ipairs(curves) do
  for limit = 1, 150 do total = total + integral(f, 0, limit, simpson(f, 0, limit)) end
end
print(math.floor(total + 0.5))
