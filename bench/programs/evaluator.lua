local function value(e, scope)
  local kind = type(e)
  if kind == "number" then return e end
  if kind == "string" then return scope[e] end
  if e.sum then return value(e.left, scope) + value(e.right, scope) end
  return value(e.left, scope) * value(e.right, scope) % 1009
end

local function build(depth, seed)
  if depth == 0 then return seed % 3 == 0 and "x" or seed % 10 end
  return { sum = seed % 2 == 0, left = build(depth - 1, 2 * seed), right = build(depth - 1, 2 * seed + 1) }
end

local tree, total = build(12, 1), 0
for x = 1, 800 do total = total + value(tree, { x = x }) end
print(total)
