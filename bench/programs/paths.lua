local floor = math.floor
local function less(a, b) return a[1] < b[1] or a[1] == b[1] and a[2] < b[2] end

local function heap_push(heap, item)
  local i = #heap + 1
  heap[i] = item
  while i > 1 and less(heap[i], heap[floor(i / 2)]) do
    local parent = floor(i / 2)
    heap[i], heap[parent], i = heap[parent], heap[i], parent
  end
end

local function heap_pop(heap)
  heap[1], heap[#heap] = heap[#heap], heap[1]
  local top, i, n = table.remove(heap), 1, #heap
  while 2 * i <= n do
    local child = 2 * i < n and less(heap[2 * i + 1], heap[2 * i]) and 2 * i + 1 or 2 * i
    if not less(heap[child], heap[i]) then break end
    heap[i], heap[child], i = heap[child], heap[i], child
  end
  return top
end

local function distances(edges, start)
  local best, heap = {}, {}
  heap_push(heap, { 0, start })
  while #heap > 0 do
    local distance, node = unpack(heap_pop(heap))
    if not best[node] then
      best[node] = distance
      for _, edge in ipairs(edges[node]) do
        if not best[edge[1]] then heap_push(heap, { distance + edge[2], edge[1] }) end
      end
    end
  end
  return best
end

local edges, total = {}, 0
for i = 1, 5003 do
  edges[i] = {}
  for k = 2, 7 do edges[i][k - 1] = { i * k % 5003 + 1, (i + k) % 17 + 1 } end
end
for start = 1, 12 do
  local farthest = 0
  for _, distance in pairs(distances(edges, start)) do farthest = math.max(farthest, distance) end
  total = total + farthest
end
print(total)
