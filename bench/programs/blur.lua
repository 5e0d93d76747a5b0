local min, max, floor, width, bright = math.min, math.max, math.floor, 300, 0
local function at(p, x, y) return p[min(max(x, 1), width) + (min(max(y, 1), width) - 1) * width] end
local function drawn(f)
  local pixels = {}
  for y = 1, width do
    for x = 1, width do pixels[#pixels + 1] = f(x, y) end
  end
  return pixels
end

local picture = drawn(function(x, y) return bit.bxor(x * y, x) % 256 end)
for _ = 1, 8 do
  picture = drawn(function(x, y)
    local total = 0
    for dx = -1, 1 do
      for dy = -1, 1 do total = total + at(picture, x + dx, y + dy) end
    end
    return floor(total / 9)
  end)
end
for _, pixel in ipairs(picture) do bright = bright + (pixel > 120 and 1 or 0) end
print(bright)
