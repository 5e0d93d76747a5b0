local side, grid, floor = 91, {}, math.floor
for i = 1, side do
  grid[i] = {}
  for j = 1, side do grid[i][j] = 0 end
end
grid[46][46] = 20000
local sweeps, changed = 0, true
while changed do
  sweeps, changed = sweeps + 1, false
  for i = 2, side - 1 do for j = 2, side - 1 do
    if grid[i][j] >= 4 then
      local share = floor(grid[i][j] / 4)
      grid[i][j] = grid[i][j] % 4
      grid[i - 1][j] = grid[i - 1][j] + share
      grid[i + 1][j] = grid[i + 1][j] + share
      grid[i][j - 1] = grid[i][j - 1] + share
      grid[i][j + 1] = grid[i][j + 1] + share
      changed = true
    end
  end end
end
print(sweeps)
