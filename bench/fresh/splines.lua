-- The lengths of natural cubic splines drawn through random heights.
local floor, min, sqrt = math.floor, math.min, math.sqrt

local function curvatures(y)
  local n, m, upper = #y, {}, {}
  for i = 1, n do m[i], upper[i] = 0, 0 end
  for i = 2, n - 1 do
    local pivot = 4 - upper[i - 1]
    upper[i] = 1 / pivot
    m[i] = (6 * (y[i + 1] - 2 * y[i] + y[i - 1]) - m[i - 1]) / pivot
  end
  for i = n - 1, 2, -1 do m[i] = m[i] - upper[i] * m[i + 1] end
  return m
end

local function height(y, m, x)
  local i = min(floor(x), #y - 1)
  local t = x - i
  local s = 1 - t
  return s * y[i] + t * y[i + 1] + ((s * s * s - s) * m[i] + (t * t * t - t) * m[i + 1]) / 6
end

local function main(curves, knots)
  local seed, total, y = 31, 0, {}
  for _ = 1, curves do
    for i = 1, knots do
      seed = seed * 48271 % 2147483647
      y[i] = seed % 1000 / 250
    end
    local m, previous = curvatures(y), y[1]
    for k = 1, 8 * (knots - 1) do
      local h = height(y, m, 1 + k / 8)
      local rise = h - previous
      total = total + sqrt(0.015625 + rise * rise)
      previous = h
    end
  end
  print(floor(total))
end

main(2000, 200)
