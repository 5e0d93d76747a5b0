local n, moves, emits, scores, trail = 16, {}, {}, {}, {}
for i = 1, n do
  moves[i], emits[i], scores[i] = {}, {}, 0
  for j = 1, n do moves[i][j] = -((i * 7 + j * j * 3) % 11) / 4 end
  for k = 1, 6 do emits[i][k] = -((i * i + k * 5) % 13) / 4 end
end
for i = 1, 50000 do
  local symbol, next, back = i * i % 97 % 6 + 1, {}, {}
  for to = 1, n do
    local best, source = -math.huge, 0
    for from = 1, n do
      local score = scores[from] + moves[from][to]
      if score > best then best, source = score, from end
    end
    next[to], back[to] = best + emits[to][symbol], source
  end
  scores, trail[i] = next, back
end
local state, total = 1, 0
for i = 2, n do if scores[i] > scores[state] then state = i end end
for i = #trail, 1, -1 do total, state = total + state, trail[i][state] end
print(total)
