# Adaptive quadrature of functions that are kept in a dictionary.
simpson(f, a, b) = (b - a) / 6 * (f(a) + 4f((a + b) / 2) + f(b))

function integral(f, a, b; tolerance=1e-12, whole=simpson(f, a, b))
    middle = (a + b) / 2
    left, right = simpson(f, a, middle), simpson(f, middle, b)
    abs(left + right - whole) < tolerance && return left + right
    return integral(f, a, middle; whole=left) + integral(f, middle, b; whole=right)
end

curves = Dict("wave" => x -> sin(x)^2, "bell" => x -> exp(-x^2 / 50), "root" => sqrt)
total = 0
for (name, f) in curves, limit in 1:150
    global total += integral(f, 0, limit)
end
println(round(Int, total))
