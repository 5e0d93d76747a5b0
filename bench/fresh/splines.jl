# The lengths of natural cubic splines drawn through random heights.
function curvatures(y)
    n = length(y)
    m, upper = zeros(n), zeros(n)
    for i in 2:n-1
        pivot = 4 - upper[i-1]
        upper[i] = 1 / pivot
        m[i] = (6 * (y[i+1] - 2 * y[i] + y[i-1]) - m[i-1]) / pivot
    end
    for i in n-1:-1:2
        m[i] -= upper[i] * m[i+1]
    end
    return m
end

function height(y, m, x)
    i = min(floor(Int, x), length(y) - 1)
    t = x - i
    s = 1 - t
    return s * y[i] + t * y[i+1] + ((s^3 - s) * m[i] + (t^3 - t) * m[i+1]) / 6
end

function main(curves, knots)
    seed, total = 31, 0.0
    y = zeros(knots)
    for _ in 1:curves
        for i in 1:knots
            seed = seed * 48271 % 2147483647
            y[i] = seed % 1000 / 250
        end
        m = curvatures(y)
        previous = y[1]
        for k in 1:8*(knots-1)
            h = height(y, m, 1 + k / 8)
            total += sqrt(0.015625 + (h - previous)^2)
            previous = h
        end
    end
    println(floor(Int, total))
end

main(2000, 200)
