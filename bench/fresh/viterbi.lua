-- The cheapest sequence of hidden states that explains a series of observations.
local state = 99
local function draws(count, n)
  local list = {}
  for i = 1, count do
    state = state * 48271 % 2147483647
    list[i] = state % n + 1
  end
  return list
end
local function costs(rows, columns)
  local t = {}
  for i = 1, rows do t[i] = draws(columns, 100) end
  return t
end
local function viterbi(move, emit, observed)
  local n, score, back, huge = #move, {}, {}, math.huge
  for s = 1, n do score[s] = emit[s][observed[1]] end
  for t = 2, #observed do
    local fresh, from = {}, {}
    for s = 1, n do
      local best = huge
      for p = 1, n do
        local cost = score[p] + move[p][s]
        if cost < best then best, from[s] = cost, p end
      end
      fresh[s] = best + emit[s][observed[t]]
    end
    back[t - 1], score = from, fresh
  end
  local last = 1
  for s = 2, n do if score[s] < score[last] then last = s end end
  local path = {last}
  for t = #back, 1, -1 do path[#path + 1] = back[t][path[#path]] end
  for i = 1, #path / 2 do path[i], path[#path + 1 - i] = path[#path + 1 - i], path[i] end
  return score[last], path
end

local move, emit = costs(24, 24), costs(24, 10)
local cost, path = viterbi(move, emit, draws(40000, 10))
local sum = 0
for i = 1, #path do sum = sum + path[i] end
print(cost .. " " .. sum .. " " .. path[1])
