local exp, max = math.exp, math.max
local function price(strike)
  local spot, rate, volatility, steps = 100, 0.05, 0.2, 600
  local up, growth = exp(volatility * math.sqrt(1 / steps)), exp(rate / steps)
  local chance, spots, worth = (growth - 1 / up) / (up - 1 / up), {}, {}
  for i = 0, steps do
    spots[i + 1] = spot * exp((2 * i - steps) * math.log(up))
    worth[i + 1] = max(strike - spots[i + 1], 0)
  end
  for step = steps, 1, -1 do for i = 1, step do
    spots[i] = spots[i] * up
    local held = (chance * worth[i + 1] + (1 - chance) * worth[i]) / growth
    worth[i] = max(held, strike - spots[i])
  end end
  return worth[1]
end
local total = 0
for strike = 70, 130 do total = total + price(strike) end
print(math.floor(100 * total + 0.5))
