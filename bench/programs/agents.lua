local Saver, Trader = {}, {}
Saver.__index, Trader.__index = Saver, Trader
function Saver:decide(price) return price < 100 and "buy" or "sell" end
function Trader:decide()
  self.mood = (self.mood * 31 + 7) % 101
  return self.mood < 50 and "buy" or "sell"
end

local agents, orders, first, last, price, total = {}, {}, 1, 0, 100, 0
for i = 1, 300 do agents[i] = setmetatable({ cash = 0, mood = i }, i % 3 == 0 and Saver or Trader) end
for _ = 1, 8000 do
  for _, agent in ipairs(agents) do
    last = last + 1
    orders[last] = { agent, agent:decide(price) }
  end
  while first <= last do
    local agent, side = orders[first][1], orders[first][2]
    orders[first], first = nil, first + 1
    agent.cash = agent.cash + (side == "buy" and -price or price)
    price = price + (side == "buy" and 1 or -1)
  end
end
for _, agent in ipairs(agents) do total = total + agent.cash end
print(string.format("%d", total))
