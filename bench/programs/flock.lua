local function steer(bird, birds)
  local px, py, near = 0, 0, 0
  for _, other in ipairs(birds) do
    local gx, gy = other.x - bird.x, other.y - bird.y
    if other ~= bird and gx * gx + gy * gy < 400 then
      px = px + (0.01 * gx + 0.05 * (other.u - bird.u))
      py = py + (0.01 * gy + 0.05 * (other.v - bird.v))
      near = near + 1
    end
  end
  if near > 0 then bird.u, bird.v = bird.u + 1 / near * px, bird.v + 1 / near * py end
  bird.x, bird.y = bird.x + bird.u, bird.y + bird.v
  return near
end
local birds, total = {}, 0
for i = 1, 200 do birds[i] = { x = i * 37 % 200, y = i * 91 % 173, u = i % 3 - 1, v = i % 5 - 2 } end
for _ = 1, 150 do for _, bird in ipairs(birds) do total = total + steer(bird, birds) end end
print(total)
