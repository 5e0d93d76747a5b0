local function matches(pattern, text)
  if pattern == "" then return text == "" end
  local first = pattern:byte()
  if first == 42 then return matches(pattern:sub(2), text) or text ~= "" and matches(pattern, text:sub(2)) end
  return text ~= "" and (first == 63 or first == text:byte()) and matches(pattern:sub(2), text:sub(2))
end

local names, counts = {}, {}
for i = 1, 20000 do names[i] = "src/part" .. i % 97 .. "/file" .. i .. (i % 2 == 1 and ".c" or ".jl") end
for k, pattern in ipairs { "*7*/*.c", "src/*/file1??.*", "*9*9*l" } do
  counts[k] = 0
  for _, name in ipairs(names) do counts[k] = counts[k] + (matches(pattern, name) and 1 or 0) end
end
print("[" .. table.concat(counts, ", ") .. "]")
