-- Text from a Markov chain on pairs of words, retrained again and again on its own output.
local state = 42
local function pick(list)
  state = state * 48271 % 2147483647
  return list[state % #list + 1]
end
local function split(text)
  local words, n = {}, 0
  for word in text:gmatch("%S+") do n = n + 1; words[n] = word end
  return words
end
local function train(words)
  local followers, size = {}, 0
  for i = 1, #words - 2 do
    local key = words[i] .. " " .. words[i + 1]
    local list = followers[key]
    if not list then list = {}; followers[key], size = list, size + 1 end
    list[#list + 1] = words[i + 2]
  end
  return followers, size
end
local function generate(followers, vocabulary, count)
  local words = {pick(vocabulary), pick(vocabulary)}
  for i = 3, count do
    words[i] = pick(followers[words[i - 2] .. " " .. words[i - 1]] or vocabulary)
  end
  return table.concat(words, " ")
end

local syllables = {"ba", "ko", "mi", "stra", "then", "u", "lor", "quin"}
local vocabulary, opening = {}, {}
for _, a in ipairs(syllables) do
  for _, b in ipairs(syllables) do vocabulary[#vocabulary + 1] = a .. b end
end
for i = 1, 30000 do opening[i] = pick(vocabulary) end
local text, contexts = table.concat(opening, " "), 0
for _ = 1, 40 do
  local followers, size = train(split(text))
  contexts = contexts + size
  text = generate(followers, vocabulary, 30000)
end
print(contexts .. " " .. #text .. " " .. text:sub(-12))
