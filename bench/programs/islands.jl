# Union-find, and a spanning tree from sorted edges.
struct Forest
    parents::Vector{Int}
end

function root(forest, i)
    while (parent = forest.parents[i]) != i
        i = forest.parents[i] = forest.parents[parent]
    end
    return i
end

function span(count, edges)
    forest, total = Forest(collect(1:count)), 0
    for (; from, to, cost) in sort(edges; by=edge -> edge.cost)
        a, b = root(forest, from), root(forest, to)
        a == b && continue
        forest.parents[a] = b
        total += cost
    end
    return total
end

n = 50_000
println(span(n, [(from=i % n + 1, to=i * i % 49_999 + 1, cost=i * 7919 % 1_000_003) for i in 1:400_000]))
