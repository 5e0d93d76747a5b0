# The shortest paths between all pairs of towns, by Floyd and Warshall's method.
function shortest!(distance)
    n = length(distance)
    for k in 1:n, i in 1:n, j in 1:n
        distance[i][j] = min(distance[i][j], distance[i][k] + distance[k][j])
    end
    return distance
end

roads = [[i == j ? 0 : (i * 31 + j * j * 17) % 1000 + 1 for j in 1:260] for i in 1:260]
println(sum(sum, shortest!(roads)))
