-- The two busiest of a troop of monkeys that throw numbered items to each other by fixed rules.
local function playround(troop, modulus)
  for m = 1, #troop do
    local monkey = troop[m]
    local items = monkey.items
    for i = 1, #items do
      local worry = monkey.change(items[i]) % modulus
      local target = troop[worry % monkey.divisor == 0 and monkey.yes or monkey.no].items
      target[#target + 1] = worry
    end
    monkey.handled = monkey.handled + #items
    for i = #items, 1, -1 do items[i] = nil end
  end
end

local function adding(k) return function(x) return x + k end end
local function times(k) return function(x) return x * k end end
local changes = {times(7), adding(4), function(x) return x * x end, adding(8), times(19),
                 adding(1), adding(6), adding(3)}
local divisors = {5, 17, 2, 13, 3, 19, 7, 11}
local troop, modulus = {}, 1
for i = 1, 8 do
  local items = {}
  for k = 1, 5 do items[k] = 50 + 7 * i + 3 * k end
  troop[i] = {items = items, change = changes[i], divisor = divisors[i],
              yes = (i + 2) % 8 + 1, no = (i + 4) % 8 + 1, handled = 0}
  modulus = modulus * divisors[i]
end
for _ = 1, 100000 do playround(troop, modulus) end
local busiest = {}
for i, monkey in ipairs(troop) do busiest[i] = monkey.handled end
table.sort(busiest, function(a, b) return a > b end)
print(busiest[1] .. " " .. busiest[2])
