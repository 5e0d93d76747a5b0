# The colours that a greedy method needs for random graphs, taking the busiest vertices first.
function clashes(n, percent, seed)
    neighbours = [Int[] for _ in 1:n]
    for a in 1:n, b in a+1:n
        seed = seed * 16807 % 2147483647
        if seed % 100 < percent
            push!(neighbours[a], b)
            push!(neighbours[b], a)
        end
    end
    return neighbours
end

function paint(neighbours)
    order = sort(1:length(neighbours), by = v -> (-length(neighbours[v]), v))
    colour = zeros(Int, length(neighbours))
    for v in order
        taken = Set(colour[w] for w in neighbours[v])
        c = 1
        while c in taken
            c += 1
        end
        colour[v] = c
    end
    return maximum(colour)
end

needed = [paint(clashes(120, 10 + trial % 30, trial)) for trial in 1:800]
println(sum(needed), " ", maximum(needed))
