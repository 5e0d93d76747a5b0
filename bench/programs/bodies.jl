# Bouncing balls, whose mutable fields have no types and hold floats.
mutable struct Ball
    height
    speed
    bounces
end

function step!(ball, dt)
    ball.speed -= 9.81 * dt
    ball.height += ball.speed * dt
    if ball.height < 0
        ball.height, ball.speed = -ball.height, -0.9 * ball.speed
        ball.bounces += 1
    end
end

balls = []
for i in 1:500
    push!(balls, Ball(i / 10, 0.0, 0))
end
for _ in 1:10_000, ball in balls
    step!(ball, 0.002)
end
println(sum(ball -> ball.bounces, balls))
