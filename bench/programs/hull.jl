# Peels convex hulls off a set of points, which are tuples.
turn(o, a, b) = (a[1] - o[1]) * (b[2] - o[2]) - (a[2] - o[2]) * (b[1] - o[1])

function half(points)
    chain = eltype(points)[]
    for point in points
        while length(chain) >= 2 && turn(chain[end-1], chain[end], point) <= 0
            pop!(chain)
        end
        push!(chain, point)
    end
    return chain
end

points, layers = sort(unique((i * i % 10007, i * 7919 % 9973) for i in 1:12_000)), 0
while length(points) > 2
    outside = Set([half(points); half(reverse(points))])
    filter!(!in(outside), points)
    global layers += 1
end
println(layers)
