# Opens the sites of a grid one by one, and counts the clusters with a disjoint-set forest.
function root!(parent, i)
    while parent[i] != i
        parent[i] = parent[parent[i]]
        i = parent[i]
    end
    return i
end

function clusters(side, seed)
    parent, is_open, count = collect(1:side^2), falses(side^2), 0
    for _ in 1:side^2
        seed = seed * 16807 % 2147483647
        i = seed % side^2 + 1
        is_open[i] && continue
        is_open[i] = true
        count += 1
        for j in (i - 1, i + 1, i - side, i + side)
            1 <= j <= side^2 && is_open[j] || continue
            a, b = root!(parent, i), root!(parent, j)
            if a != b
                parent[a] = b
                count -= 1
            end
        end
    end
    return count
end
println(sum(clusters(200, seed) for seed in 1:40))
