local floor, peers, grid = math.floor, {}, {}
local function row(i) return floor((i - 1) / 9) end
local function column(i) return (i - 1) % 9 end
local function box(i) return floor(row(i) / 3) * 3 + floor(column(i) / 3) end
for i = 1, 81 do
  peers[i] = {}
  for j = 1, 81 do
    if row(i) == row(j) or column(i) == column(j) or box(i) == box(j) then table.insert(peers[i], j) end
  end
end

local function solutions()
  local i = 1
  while grid[i] and grid[i] ~= 0 do i = i + 1 end
  if i > 81 then return 1 end
  local taken, total = {}, 0
  for _, j in ipairs(peers[i]) do taken[grid[j]] = true end
  for digit = 1, 9 do
    if not taken[digit] then
      grid[i] = digit
      total = total + solutions()
    end
  end
  grid[i] = 0
  return total
end

local puzzle = "810000000003600000070090200050007000000045700000100030001000068008500010090000400"
for i = 1, 81 do grid[i] = puzzle:byte(i) - 48 end
print(solutions())
