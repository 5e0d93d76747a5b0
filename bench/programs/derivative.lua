local function plus(a, b) return a == 0 and b or b == 0 and a or { "+", a, b } end
local function times(a, b) return (a == 0 or b == 0) and 0 or a == 1 and b or b == 1 and a or { "*", a, b } end

local function derivative(e)
  if type(e) ~= "table" then return e == "x" and 1 or 0 end
  local op, a, b = e[1], e[2], e[3]
  if op == "+" then return plus(derivative(a), derivative(b)) end
  return plus(times(derivative(a), b), times(a, derivative(b)))
end
local function leaves(e) return type(e) == "table" and leaves(e[2]) + leaves(e[3]) or 1 end

local product, total = plus("x", 1), 0
for i = 2, 9 do product = times(product, plus("x", i)) end
for _ = 1, 20 do
  local e = product
  for _ = 1, 6 do e = derivative(e) end
  total = total + leaves(e)
end
print(total)
