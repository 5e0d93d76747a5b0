local PAIRED, BASES = { A = "T", C = "G", G = "C", T = "A" }, { "A", "C", "G", "T" }
local seed, bases, counts, size, most = 42, {}, {}, 0, 0
for i = 1, 800000 do
  seed = seed * 16807 % 2147483647
  bases[i] = BASES[seed % 4 + 1]
end
local forward = table.concat(bases)
for _, strand in ipairs({ forward, forward:gsub(".", PAIRED):reverse() }) do
  for i = 1, #strand - 7 do
    local stretch = strand:sub(i, i + 7)
    counts[stretch] = (counts[stretch] or 0) + 1
  end
end
for _, count in pairs(counts) do size, most = size + 1, math.max(most, count) end
print(size .. " " .. most)
