local short = { [4] = true, [6] = true, [9] = true, [11] = true }
local function is_leap(year) return year % 4 == 0 and (year % 100 ~= 0 or year % 400 == 0) end
local function days_in(year, month) return month == 2 and (is_leap(year) and 29 or 28) or short[month] and 30 or 31 end

local function days(first_year, last_year)
  local year, month, day = first_year, 1, 0
  return function()
    if day < days_in(year, month) then day = day + 1
    elseif month < 12 then month, day = month + 1, 1
    else year, month, day = year + 1, 1, 1 end
    if year <= last_year then return year, month, day end
  end
end

local n, count = 0, 0
for _, _, day in days(1, 20000) do
  n = n + 1
  if n % 7 == 5 and day == 13 then count = count + 1 end
end
print(count)
