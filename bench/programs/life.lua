local function neighbours(grid, row, column)
  local n, count = #grid, 0
  for dr = -1, 1 do
    for dc = -1, 1 do
      if (dr ~= 0 or dc ~= 0) and grid[(row + dr - 1) % n + 1][(column + dc - 1) % n + 1] then
        count = count + 1
      end
    end
  end
  return count
end

local function make(cell)
  local grid = {}
  for r = 1, 100 do
    local row = {}
    for c = 1, 100 do row[c] = cell(r, c) end
    grid[r] = row
  end
  return grid
end

local grid = make(function(r, c) return (r * r * c + 17 * c * c + r) % 97 < 40 end)
for _ = 1, 200 do
  grid = make(function(r, c)
    local count = neighbours(grid, r, c)
    return count == 3 or grid[r][c] and count == 2
  end)
end
local total = 0
for _, row in ipairs(grid) do
  for _, alive in ipairs(row) do total = total + (alive and 1 or 0) end
end
print(total)
