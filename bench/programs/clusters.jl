# k-means, with short vectors and broadcasting.
distance(a, b) = sum((a .- b) .^ 2)

function improve(points, centres)
    groups = [Vector{Float64}[] for _ in centres]
    for point in points
        push!(groups[argmin([distance(point, centre) for centre in centres])], point)
    end
    return [sum(group) ./ length(group) for group in groups]
end

points = [[float(i * p % 101) for p in (7, 31, i)] for i in 1:3000]
centres = points[1:10]
for _ in 1:30
    global centres = improve(points, centres)
end
println(floor(Int, sum(sum, centres)))
