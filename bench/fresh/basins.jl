# How many points of a grid Newton's method carries to each cube root of one.
function newton(x, y)
    for step in 1:60
        a, b = x * x - y * y, 2 * x * y
        scale = 3 * (a * a + b * b)
        dx = a / scale - x / 3
        dy = -b / scale - y / 3
        x += dx
        y += dy
        if dx * dx + dy * dy < 1e-18
            return (x > 0 ? 1 : y > 0 ? 2 : 3), step
        end
    end
    return 4, 60
end

function survey(n)
    counts = zeros(Int, 4)
    steps = 0
    for i in 1:n, j in 1:n
        root, taken = newton(4 * (i - 0.5) / n - 2, 4 * (j - 0.5) / n - 2)
        counts[root] += 1
        steps += taken
    end
    println(join(counts, " "), " ", steps)
end

survey(1000)
