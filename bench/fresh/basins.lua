-- How many points of a grid Newton's method carries to each cube root of one.
local function newton(x, y)
  for step = 1, 60 do
    local a, b = x * x - y * y, 2 * x * y
    local scale = 3 * (a * a + b * b)
    local dx = a / scale - x / 3
    local dy = -b / scale - y / 3
    x, y = x + dx, y + dy
    if dx * dx + dy * dy < 1e-18 then
      return x > 0 and 1 or y > 0 and 2 or 3, step
    end
  end
  return 4, 60
end

local function survey(n)
  local counts, steps = {0, 0, 0, 0}, 0
  for i = 1, n do
    for j = 1, n do
      local root, taken = newton(4 * (i - 0.5) / n - 2, 4 * (j - 0.5) / n - 2)
      counts[root] = counts[root] + 1
      steps = steps + taken
    end
  end
  print(table.concat(counts, " ") .. " " .. steps)
end

survey(1000)
