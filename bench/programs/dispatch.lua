local function class(area)
  local methods = { area = area }
  methods.__index = methods
  return function(fields) return setmetatable(fields, methods) end
end
local Square = class(function(s) return s.side * s.side end)
local Rectangle = class(function(r) return r.width * r.height end)
local Triangle = class(function(t) return t.base * t.height / 2 end)

local shapes, total = {}, 0
for i = 1, 1000 do
  shapes[i] = i % 3 == 0 and Square({ side = i })
    or i % 3 == 1 and Rectangle({ width = i, height = 3 })
    or Triangle({ base = i, height = 4 })
end
for _ = 1, 10000 do
  for i = 1, #shapes do total = total + shapes[i]:area() end
end
print(string.format("%d", total))
