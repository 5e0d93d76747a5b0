local function rank(heap) return heap and heap.rank or 0 end
local function meld(a, b)
  if not a then return b end
  if not b then return a end
  if b.height < a.height then return meld(b, a) end
  local left, right = a.left, meld(a.right, b)
  if rank(left) < rank(right) then left, right = right, left end
  return { height = a.height, rank = rank(right) + 1, left = left, right = right }
end
local heap, seed, total = nil, 1, 0
for i = 1, 300000 do
  seed = seed * 16807 % 2147483647
  heap = meld(heap, { height = seed % 1000 + i, rank = 1 })
  if i > 2000 then total, heap = total + heap.height - i, meld(heap.left, heap.right) end
end
print(total)
