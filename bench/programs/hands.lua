local function descending(a, b) return a > b end
local function kind(hand)
  local by_rank, counts, is_flush = {}, {}, true
  for _, card in ipairs(hand) do
    by_rank[card.rank], is_flush = (by_rank[card.rank] or 0) + 1, is_flush and card.suit == hand[1].suit
  end
  for _, count in pairs(by_rank) do counts[#counts + 1] = count end
  table.sort(counts, descending)
  if is_flush then return "flush" end
  return counts[1] == 1 and "nothing" or counts[1] == 3 and counts[2] == 2 and "full house" or counts[1] .. " of a kind"
end

local deck, seed, seen = {}, 1, {}
for _, suit in ipairs { "c", "d", "h", "s" } do
  for rank = 1, 13 do deck[#deck + 1] = { rank = rank, suit = suit } end
end
for _ = 1, 200000 do
  for i = 1, 5 do
    seed = seed * 48271 % 2147483647
    local j = i + seed % (53 - i)
    deck[i], deck[j] = deck[j], deck[i]
  end
  local name = kind { unpack(deck, 1, 5) }
  seen[name] = (seen[name] or 0) + 1
end
print(seen["flush"] .. " " .. seen["full house"] .. " " .. seen["2 of a kind"])
