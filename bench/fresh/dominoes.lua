-- The number of ways to tile a board with dominoes, modulo a prime, counted cell by cell.
local band, bxor, lshift = bit.band, bit.bxor, bit.lshift
local PRIME = 1000000007

local function tilings(rows, columns)
  local states = lshift(1, columns)
  local ways, next = {}, {}
  for i = 1, states do ways[i], next[i] = 0, 0 end
  ways[1] = 1
  for _ = 1, rows do
    for column = 0, columns - 1 do
      for i = 1, states do next[i] = 0 end
      local here = lshift(1, column)
      for mask = 0, states - 1 do
        local w = ways[mask + 1]
        if w ~= 0 then
          local flipped = bxor(mask, here) + 1
          next[flipped] = (next[flipped] + w) % PRIME
          if column < columns - 1 and band(mask, 3 * here) == 0 then
            local beside = mask + 2 * here + 1
            next[beside] = (next[beside] + w) % PRIME
          end
        end
      end
      ways, next = next, ways
    end
  end
  return ways[1]
end

print(tilings(8, 8) .. " " .. tilings(100, 14))
