local function grow(depth)
  if depth == 0 then return {} end
  return { grow(depth - 1), grow(depth - 1) }
end

local function size_of(node)
  if not node[1] then return 1 end
  return 1 + size_of(node[1]) + size_of(node[2])
end

local deepest = 16
local total = size_of(grow(deepest + 1))
local lasting = grow(deepest)
for depth = 4, deepest, 4 do
  for _ = 1, 2 ^ (deepest - depth + 4) do total = total + size_of(grow(depth)) end
end
print(total + size_of(lasting))
