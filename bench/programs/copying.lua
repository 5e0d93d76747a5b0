local function filter(keep, items, first)
  local kept = {}
  for i = first, #items do
    if keep(items[i]) then kept[#kept + 1] = items[i] end
  end
  return kept
end

local function permutations(items)
  if #items <= 1 then return { items } end
  local all = {}
  for _, x in ipairs(items) do
    for _, rest in ipairs(permutations(filter(function(y) return y ~= x end, items, 1))) do
      all[#all + 1] = { x, unpack(rest) }
    end
  end
  return all
end

local function quicksort(v)
  if #v <= 1 then return v end
  local pivot = v[1]
  local sorted = quicksort(filter(function(x) return x < pivot end, v, 2))
  sorted[#sorted + 1] = pivot
  for _, x in ipairs(quicksort(filter(function(x) return x >= pivot end, v, 2))) do
    sorted[#sorted + 1] = x
  end
  return sorted
end

local scores = {}
for i, p in ipairs(permutations({ 1, 2, 3, 4, 5, 6, 7, 8, 9 })) do
  local a = p[1]
  for k = 2, #p do a = (a * 31 + p[k]) % 1000003 end
  scores[i] = a
end
print(quicksort(scores)[1000])
