local cos, sin, pi, Number2 = math.cos, math.sin, math.pi, {}
local function number(re, im) return setmetatable({ re = re, im = im }, Number2) end
function Number2.__add(a, b) return number(a.re + b.re, a.im + b.im) end
function Number2.__sub(a, b) return number(a.re - b.re, a.im - b.im) end
function Number2.__mul(a, b) return number(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re) end

local function transform(x)
  local n, even, odd, result = #x, {}, {}, {}
  if n == 1 then return x end
  for k = 1, n / 2 do even[k], odd[k] = x[2 * k - 1], x[2 * k] end
  even, odd = transform(even), transform(odd)
  for k = 1, n / 2 do
    odd[k] = number(cos(2 * pi * (k - 1) / n), -sin(2 * pi * (k - 1) / n)) * odd[k]
    result[k] = even[k] + odd[k]
  end
  for k = 1, n / 2 do result[k + n / 2] = even[k] - odd[k] end
  return result
end

local signal, most = {}, 0
for i = 1, 2 ^ 17 do signal[i] = number(i * i % 17, 0) end
for i, z in ipairs(transform(signal)) do
  if i > 1 then most = math.max(most, math.sqrt(z.re ^ 2 + z.im ^ 2)) end
end
print(math.floor(most + 0.5))
