local function proposals(n, seed)
  local function taste(a, b) return (a * 7919 + b * b * seed) % 101 * n + b end
  local wishes, partner, asked, free, count = {}, {}, {}, {}, 0
  for a = 1, n do
    local list, keys = {}, {}
    for b = 1, n do list[b], keys[b] = b, taste(a, b) end
    table.sort(list, function(p, q) return keys[p] < keys[q] end)
    wishes[a], partner[a], asked[a], free[a] = list, 0, 0, a
  end
  while #free > 0 do
    local suitor = table.remove(free)
    asked[suitor] = asked[suitor] + 1
    local wanted = wishes[suitor][asked[suitor]]
    local rival = partner[wanted]
    count = count + 1
    if rival == 0 or taste(wanted + n, suitor) < taste(wanted + n, rival) then
      partner[wanted] = suitor
      if rival ~= 0 then free[#free + 1] = rival end
    else
      free[#free + 1] = suitor
    end
  end
  return count
end
local total = 0
for seed = 1, 15 do total = total + proposals(150, seed) end
print(total)
