-- How many Vigenere keys of known length can be recovered from letter frequencies.
local byte, char, concat = string.byte, string.char, table.concat
local WEIGHT = {82, 15, 28, 43, 127, 22, 20, 61, 70, 2, 8, 40, 24,
                67, 75, 19, 1, 60, 63, 91, 28, 10, 24, 2, 20, 1}
local PASSAGE = "When the tide went out, the children ran down to the rocks to look for crabs. " ..
                "Their mother sat on the sea wall and read a letter that had come in the morning. "

local function encipher(text, key)
  local letters, out = text:lower():gsub("%A", ""), {}
  for i = 1, #letters do
    local shift = byte(key, (i - 1) % #key + 1) - 97
    out[i] = char(97 + (byte(letters, i) - 97 + shift) % 26)
  end
  return concat(out)
end

local function crack(secret, period)
  local key = {}
  for offset = 1, period do
    local counts, best = {}, -1
    for k = 1, 26 do counts[k] = 0 end
    for i = offset, #secret, period do
      local k = byte(secret, i) - 96
      counts[k] = counts[k] + 1
    end
    for s = 0, 25 do
      local fit = 0
      for k = 0, 25 do fit = fit + WEIGHT[k + 1] * counts[(k + s) % 26 + 1] end
      if fit > best then best, key[offset] = fit, char(97 + s) end
    end
  end
  return concat(key)
end

local text, seed, solved, trials = PASSAGE:rep(8), 3, 0, 2000
for trial = 1, trials do
  local key = ""
  for _ = 1, 3 + trial % 10 do
    seed = seed * 16807 % 2147483647
    key = key .. char(97 + seed % 26)
  end
  if crack(encipher(text, key), #key) == key then solved = solved + 1 end
end
print(solved .. " of " .. trials)
