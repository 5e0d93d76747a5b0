local function counter(step)
  local count = 0
  return function()
    count = count + step
    return count
  end
end
local function adder(n) return function(x) return x + n end end

local total = 0
for i = 1, 1000000 do
  local tick, add = counter(i % 5), adder(i % 3)
  for _ = 1, 5 do total = add(total) + tick() end
end
print(total)
