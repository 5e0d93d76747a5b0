# Follows Lorenz's equations with fourth-order Runge-Kutta steps, and counts the changes of wing.
slope((x, y, z)) = (10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z)

function advance(p, h)
    a = slope(p)
    b = slope(p .+ h / 2 .* a)
    c = slope(p .+ h / 2 .* b)
    d = slope(p .+ h .* c)
    return p .+ h / 6 .* (a .+ 2 .* b .+ 2 .* c .+ d)
end

function changes(steps)
    p, count = (1.0, 1.0, 1.0), 0
    for _ in 1:steps
        q = advance(p, 0.005)
        count += p[1] * q[1] < 0
        p = q
    end
    return count
end
println(changes(1_500_000))
