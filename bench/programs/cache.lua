local items, ring, count, total = {}, {}, 0, 0
ring.older, ring.newer = ring, ring

local function unlink(item)
  item.older.newer, item.newer.older = item.newer, item.older
  return item
end

local function lookup(make, key, room)
  local item = items[key]
  if item then
    unlink(item)
  else
    item = { key = key, value = make(key), older = false, newer = false }
    items[key], count = item, count + 1
  end
  item.older, item.newer = ring.older, ring
  ring.older.newer = item
  ring.older = item
  if count > room then items[unlink(ring.newer).key], count = nil, count - 1 end
  return item.value
end

local function digit(k) return k % 10 end
for i = 1, 2000000 do total = total + lookup(digit, i * i % 3001, 1000) end
print(total)
