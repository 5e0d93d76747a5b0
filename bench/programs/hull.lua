local function turn(o, a, b) return (a[1] - o[1]) * (b[2] - o[2]) - (a[2] - o[2]) * (b[1] - o[1]) end

local function mark_half(points, outside, first, last, step)
  local chain, n = {}, 0
  for i = first, last, step do
    while n >= 2 and turn(chain[n - 1], chain[n], points[i]) <= 0 do n = n - 1 end
    n = n + 1
    chain[n] = points[i]
  end
  for i = 1, n do outside[chain[i]] = true end
end

local points, seen, layers = {}, {}, 0
for i = 1, 12000 do
  local x, y = i * i % 10007, i * 7919 % 9973
  if not seen[x * 10000 + y] then seen[x * 10000 + y], points[#points + 1] = true, { x, y } end
end
table.sort(points, function(a, b) return a[1] < b[1] or a[1] == b[1] and a[2] < b[2] end)
while #points > 2 do
  local outside, inside = {}, {}
  mark_half(points, outside, 1, #points, 1)
  mark_half(points, outside, #points, 1, -1)
  for _, point in ipairs(points) do
    if not outside[point] then inside[#inside + 1] = point end
  end
  points, layers = inside, layers + 1
end
print(layers)
