local function descend(depth, i)
  if depth > 0 then return descend(depth - 1, i) + 1 end
  if i % 2 == 0 then error({ code = i % 7 }) end
  return 0
end

local total = 0
for i = 1, 1000000 do
  local ok, result = pcall(descend, 3, i)
  total = total + (ok and result or result.code)
end
print(total)
