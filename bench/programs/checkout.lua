local queues, seed, waits, most, total = {}, 3, {}, 0, 0
for i = 1, 6 do queues[i] = {} end
for minute = 1, 1200000 do
  seed = seed * 16807 % 2147483647
  if seed % 10 < 7 then
    local shortest = queues[1]
    for _, queue in ipairs(queues) do if #queue < #shortest then shortest = queue end end
    shortest[#shortest + 1] = { arrived = minute, items = seed % 15 + 1 }
  end
  for _, queue in ipairs(queues) do
    local first = queue[1]
    if first then
      first.items = first.items - 1
      if first.items == 0 then waits[#waits + 1] = minute - table.remove(queue, 1).arrived end
    end
  end
end
for _, wait in ipairs(waits) do most, total = math.max(most, wait), total + wait end
print(#waits .. " " .. most .. " " .. math.floor(total / #waits))
