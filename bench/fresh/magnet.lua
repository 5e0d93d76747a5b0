-- The magnetisation of a square Ising lattice under Metropolis updates.
local exp, abs = math.exp, math.abs

local function simulate(n, sweeps, temperature)
  local spins = {}
  for i = 1, n do
    spins[i] = {}
    for j = 1, n do spins[i][j] = 1 end
  end
  local seed, total, flips = 2024, 0, 0
  for _ = 1, sweeps do
    for i = 1, n do
      for j = 1, n do
        local around = spins[(i - 2) % n + 1][j] + spins[i % n + 1][j] +
                       spins[i][(j - 2) % n + 1] + spins[i][j % n + 1]
        local cost = 2 * spins[i][j] * around
        seed = seed * 48271 % 2147483647
        if cost <= 0 or seed / 2147483647 < exp(-cost / temperature) then
          spins[i][j] = -spins[i][j]
          flips = flips + 1
        end
      end
    end
    local sum = 0
    for i = 1, n do
      local row = spins[i]
      for j = 1, n do sum = sum + row[j] end
    end
    total = total + abs(sum)
  end
  return total, flips
end

local total, flips = simulate(48, 1500, 2.3)
print(total .. " " .. flips)
