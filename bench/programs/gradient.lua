local Variable, history = {}, {}
local function variable(value) return setmetatable({ value = value, slope = 0, back = false }, Variable) end

local function recorded(value, a, by_a, b, by_b)
  local result = variable(value)
  function result.back()
    a.slope = a.slope + by_a * result.slope
    b.slope = b.slope + by_b * result.slope
  end
  history[#history + 1] = result
  return result
end
function Variable.__add(a, b) return recorded(a.value + b.value, a, 1, b, 1) end
function Variable.__mul(a, b) return recorded(a.value * b.value, a, b.value, b, a.value) end

local weight = variable(0)
for _ = 1, 5000 do
  local loss
  for i = 1, 50 do
    local miss = weight * variable(i / 50) + variable(-3 * i / 50)
    loss = loss and loss + miss * miss or miss * miss
  end
  loss.slope, weight.slope = 1, 0
  for i = #history, 1, -1 do history[i].back() end
  history = {}
  weight.value = weight.value - 1e-5 * weight.slope
end
print(math.floor(1000 * weight.value + 0.5))
