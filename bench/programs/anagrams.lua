local primes, groups, ranking = { 3, 7, 11, 13, 17, 19 }, {}, {}

local function word(i)
  local letters = {}
  for k, p in ipairs(primes) do letters[k] = string.char(97 + (i * p + math.floor(i / p)) % 9) end
  return table.concat(letters)
end

for i = 1, 200000 do
  local w = word(i)
  local letters = { w:byte(1, -1) }
  table.sort(letters)
  local key = string.char(unpack(letters))
  local group = groups[key]
  if not group then
    group = { key = key, size = 0, words = {} }
    groups[key], ranking[#ranking + 1] = group, group
  end
  if not group.words[w] then group.words[w], group.size = true, group.size + 1 end
end
table.sort(ranking, function(a, b) return a.size > b.size or a.size == b.size and a.key < b.key end)
print(#ranking .. " " .. ranking[1].key .. " " .. ranking[1].size)
