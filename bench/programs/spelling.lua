local function edits(word)
  local all = {}
  for i = 0, #word do
    local a, b = word:sub(1, i), word:sub(i + 1)
    if b ~= "" then all[a .. b:sub(2)] = true end
    for c = 97, 122 do all[a .. string.char(c) .. b] = true end
  end
  return all
end

local function spelt(n)
  local letters, rest = {}, n * n
  while rest > 0 do letters[#letters + 1], rest = string.char(97 + rest % 7), math.floor(rest / 7) end
  return table.concat(letters)
end

local known, total = {}, 0
for n = 1, 3000 do known[spelt(n)] = true end
for n = 1, 6000 do
  for word in pairs(edits(spelt(n))) do total = total + (known[word] and 1 or 0) end
end
print(total)
