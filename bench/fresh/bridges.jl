# The number of bridges in sparse random graphs, found by depth-first search with low links.
function randomgraph(n, m, seed)
    adjacent = [Int[] for _ in 1:n]
    for _ in 1:m
        seed = seed * 48271 % 2147483647
        a = seed % n + 1
        seed = seed * 48271 % 2147483647
        b = seed % n + 1
        if a != b && !(b in adjacent[a])
            push!(adjacent[a], b)
            push!(adjacent[b], a)
        end
    end
    return adjacent
end

function countbridges(adjacent)
    entered = zeros(Int, length(adjacent))
    clock = 0
    found = 0
    function visit(v, parent)
        clock += 1
        entered[v] = low = clock
        for w in adjacent[v]
            if entered[w] == 0
                reach = visit(w, v)
                reach > entered[v] && (found += 1)
                low = min(low, reach)
            elseif w != parent
                low = min(low, entered[w])
            end
        end
        return low
    end
    for v in eachindex(adjacent)
        entered[v] == 0 && visit(v, 0)
    end
    return found
end

println(sum(countbridges(randomgraph(1500, 2000, seed)) for seed in 1:600))
