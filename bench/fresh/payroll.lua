-- The wages after tax that each department pays to three kinds of staff over many weeks.
local floor, max = math.floor, math.max
local Salaried, Hourly, Seller = {}, {}, {}
Salaried.__index, Hourly.__index, Seller.__index = Salaried, Hourly, Seller

function Salaried:gross(hours) return floor(self.yearly / 52) end
function Hourly:gross(hours)
  return self.rate * hours + floor(self.rate * max(hours - 40, 0) / 2)
end
function Seller:gross(hours) return self.base + floor(hours * 90 * self.percent / 100) end
local function tax(pay)
  return pay <= 250 and 0 or pay <= 900 and floor((pay - 250) / 5)
         or 130 + floor((pay - 900) * 2 / 5)
end

local function hire(i, department)
  if i % 3 == 0 then
    return setmetatable({department = department, yearly = 30000 + i * 37 % 50000}, Salaried)
  elseif i % 3 == 1 then
    return setmetatable({department = department, rate = 12 + i % 25}, Hourly)
  end
  return setmetatable({department = department, base = 300 + i % 200, percent = 4 + i % 9}, Seller)
end

local function main(weeks)
  local departments = {"works", "office", "shop", "depot"}
  local staff, paid, totals, seed = {}, {}, {}, 8
  for i = 1, 2000 do staff[i] = hire(i, departments[i % 4 + 1]) end
  for _, name in ipairs(departments) do paid[name] = 0 end
  for _ = 1, weeks do
    for i = 1, #staff do
      local e = staff[i]
      seed = seed * 16807 % 2147483647
      local pay = e:gross(25 + seed % 30)
      paid[e.department] = paid[e.department] + pay - tax(pay)
    end
  end
  for i, name in ipairs(departments) do totals[i] = paid[name] end
  print(table.concat(totals, " "))
end

main(2000)
