-- The longest repeat and the number of distinct substrings of a text, from its sorted suffixes.
local byte, max = string.byte, math.max

local function suffixarray(text)
  local n, rank, order, width = #text, {}, {}, 1
  for i = 1, n do rank[i], order[i] = byte(text, i), i end
  while true do
    local key = {}
    for i = 1, n do key[i] = rank[i] * (n + 256) + (rank[i + width] or 0) end
    table.sort(order, function(a, b) return key[a] < key[b] end)
    rank[order[1]] = 1
    for k = 2, n do
      rank[order[k]] = rank[order[k - 1]] + (key[order[k]] ~= key[order[k - 1]] and 1 or 0)
    end
    if rank[order[n]] == n then return order end
    width = width * 2
  end
end

local function shared(text, i, j)
  local k = 0
  while max(i, j) + k <= #text and byte(text, i + k) == byte(text, j + k) do k = k + 1 end
  return k
end

local function main(n)
  local seed, letters = 77, {}
  for i = 1, n do
    seed = seed * 48271 % 2147483647
    letters[i] = ("aaabbc"):sub(seed % 6 + 1, seed % 6 + 1)
  end
  local text = table.concat(letters)
  local order, longest, total = suffixarray(text), 0, 0
  for k = 2, n do
    local common = shared(text, order[k - 1], order[k])
    longest, total = max(longest, common), total + common
  end
  print(longest .. " " .. n * (n + 1) / 2 - total)
end

main(110000)
