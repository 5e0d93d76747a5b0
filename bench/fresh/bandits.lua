-- The winnings of three policies that choose among slot machines of unknown odds.
local floor, sqrt, seed = math.floor, math.sqrt, 2718
local function uniform()
  seed = seed * 16807 % 2147483647
  return seed / 2147483647
end
local function argmax(f, n)
  local best, top = 1, f(1)
  for a = 2, n do
    local value = f(a)
    if value > top then best, top = a, value end
  end
  return best
end
local function greedy(epsilon) return function(wins, pulls, t)
  if uniform() < epsilon then return floor(uniform() * #wins) + 1 end
  return argmax(function(a) return wins[a] / pulls[a] end, #wins)
end end
local function optimist(boldness) return function(wins, pulls, t)
  local bonus = boldness * sqrt(sqrt(t))
  return argmax(function(a) return wins[a] / pulls[a] + bonus / sqrt(pulls[a]) end, #wins)
end end
local function gamble(policy, odds, turns)
  local wins, pulls, total = {}, {}, 0
  for a = 1, #odds do wins[a], pulls[a] = 1, 1 end
  for t = 1, turns do
    local arm = policy(wins, pulls, t)
    pulls[arm] = pulls[arm] + 1
    if uniform() < odds[arm] then wins[arm] = wins[arm] + 1 end
  end
  for a = 1, #odds do total = total + wins[a] end
  return total - #odds
end

local casinos, totals = {}, {}
for i = 1, 150 do
  casinos[i] = {}
  for a = 1, 10 do casinos[i][a] = uniform() end
end
for i, policy in ipairs({greedy(0.1), greedy(0.01), optimist(0.2)}) do
  totals[i] = 0
  for _, odds in ipairs(casinos) do totals[i] = totals[i] + gamble(policy, odds, 2000) end
end
print(table.concat(totals, " "))
