local function codes(by_letter, tree, prefix)
  if type(tree) == "string" then by_letter[tree] = prefix return end
  codes(by_letter, tree[1], prefix .. "0")
  codes(by_letter, tree[2], prefix .. "1")
end

local function round_trip(text)
  local counts, forest, by_letter, parts, decoded = {}, {}, {}, {}, {}
  for c in text:gmatch(".") do counts[c] = (counts[c] or 0) + 1 end
  for c, n in pairs(counts) do forest[#forest + 1] = { n, c } end
  while #forest > 1 do
    table.sort(forest, function(a, b) return a[1] > b[1] end)
    local a, b = table.remove(forest), table.remove(forest)
    forest[#forest + 1] = { a[1] + b[1], { a[2], b[2] } }
  end
  local root = forest[1][2]
  codes(by_letter, root, "")
  for c in text:gmatch(".") do parts[#parts + 1] = by_letter[c] end
  local bits, node = table.concat(parts), root
  for i = 1, #bits do
    node = node[bits:byte(i) == 48 and 1 or 2]
    if type(node) == "string" then decoded[#decoded + 1], node = node, root end
  end
  return table.concat(decoded) == text and #bits or -1
end

local lines = {}
for i = 1, 40000 do lines[i] = "line " .. i * i .. " of the log\n" end
print(round_trip(table.concat(lines)))
