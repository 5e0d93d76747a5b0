local function flips(q, p, n)
  for i = 1, n do q[i] = p[i] end
  local count = 0
  while q[1] ~= 1 do
    local i, j = 1, q[1]
    while i < j do
      q[i], q[j] = q[j], q[i]
      i = i + 1
      j = j - 1
    end
    count = count + 1
  end
  return count
end

local n, p, q, turns = 10, {}, {}, {}
for i = 1, n do p[i], turns[i] = i, 1 end
local most, total, i = 0, 0, 2
while i <= n do
  if turns[i] < i then
    local j = i % 2 == 1 and 1 or turns[i]
    p[i], p[j] = p[j], p[i]
    local count = flips(q, p, n)
    total = total + count
    if count > most then most = count end
    turns[i] = turns[i] + 1
    i = 2
  else
    turns[i] = 1
    i = i + 1
  end
end
print(most .. " " .. total)
