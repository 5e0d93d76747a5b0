local function distance(a, b)
  local total = 0
  for i = 1, #a do total = total + (a[i] - b[i]) ^ 2 end
  return total
end

local function improve(points, centres)
  local groups, means = {}, {}
  for k = 1, #centres do groups[k] = {} end
  for _, point in ipairs(points) do
    local best, least = 0, math.huge
    for k, centre in ipairs(centres) do
      local d = distance(point, centre)
      if d < least then best, least = k, d end
    end
    table.insert(groups[best], point)
  end
  for k, group in ipairs(groups) do
    means[k] = {}
    for i = 1, #group[1] do
      local total = 0
      for _, point in ipairs(group) do total = total + point[i] end
      means[k][i] = total / #group
    end
  end
  return means
end

local points, centres, total = {}, {}, 0
for i = 1, 3000 do points[i] = { i * 7 % 101, i * 31 % 101, i * i % 101 } end
for k = 1, 10 do centres[k] = points[k] end
for _ = 1, 30 do centres = improve(points, centres) end
for _, centre in ipairs(centres) do total = total + centre[1] + centre[2] + centre[3] end
print(math.floor(total))
