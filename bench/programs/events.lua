local floor = math.floor
local function add(heap, item)
  local i = #heap + 1
  heap[i] = item
  while i > 1 do
    local parent = floor(i / 2)
    if not (heap[i].time < heap[parent].time) then break end
    heap[i], heap[parent] = heap[parent], heap[i]
    i = parent
  end
end

local function next_of(heap)
  local top, last = heap[1], table.remove(heap)
  local i, n = 1, #heap
  while 2 * i <= n do
    local child = 2 * i < n and heap[2 * i + 1].time < heap[2 * i].time and 2 * i + 1 or 2 * i
    if not (heap[child].time < last.time) then break end
    heap[i] = heap[child]
    i = child
  end
  if n > 0 then heap[i] = last end
  return top
end

local heap, x, total = {}, 1, 0
for i = 1, 1000 do add(heap, { time = i / 7, station = i }) end
for _ = 1, 400000 do
  local event = next_of(heap)
  x = x * 16807 % 2147483647
  total = total + event.station
  add(heap, { time = event.time + x / 1e7, station = event.station })
end
print(total)
