local function step(ball, dt)
  ball.speed = ball.speed - 9.81 * dt
  ball.height = ball.height + ball.speed * dt
  if ball.height < 0 then
    ball.height, ball.speed = -ball.height, -0.9 * ball.speed
    ball.bounces = ball.bounces + 1
  end
end

local balls, total = {}, 0
for i = 1, 500 do balls[i] = { height = i / 10, speed = 0, bounces = 0 } end
for _ = 1, 10000 do
  for _, ball in ipairs(balls) do step(ball, 0.002) end
end
for _, ball in ipairs(balls) do total = total + ball.bounces end
print(total)
