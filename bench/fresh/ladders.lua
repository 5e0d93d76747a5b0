-- The longest of the shortest word ladders from several words, changing one letter at a time.
local LETTERS = {"a", "d", "e", "i", "l", "n", "o", "r", "s", "t"}

local function makewords(count)
  local seed, words = 11, {}
  for i = 1, count do
    local word = ""
    for _ = 1, 5 do
      seed = seed * 48271 % 2147483647
      word = word .. LETTERS[seed % #LETTERS + 1]
    end
    words[i] = word
  end
  return words
end

local function explore(start, lexicon)
  local steps, queue, head, longest = {[start] = 0}, {start}, 1, 0
  while queue[head] do
    local word = queue[head]
    head, longest = head + 1, steps[word]
    for i = 1, #word do
      local before, after = word:sub(1, i - 1), word:sub(i + 1)
      for k = 1, #LETTERS do
        local candidate = before .. LETTERS[k] .. after
        if lexicon[candidate] and not steps[candidate] then
          steps[candidate] = longest + 1
          queue[#queue + 1] = candidate
        end
      end
    end
  end
  return #queue, longest
end

local words, lexicon, reached, worst = makewords(8000), {}, 0, 0
for _, word in ipairs(words) do lexicon[word] = true end
for i = 1, 10 do
  local size, longest = explore(words[i], lexicon)
  reached, worst = reached + size, math.max(worst, longest)
end
print(reached .. " " .. worst)
