# Shortest paths, with a binary heap of tuples and edges in a dictionary.
function heap_push!(heap, item)
    push!(heap, item)
    i = length(heap)
    while i > 1 && heap[i] < heap[i÷2]
        heap[i], heap[i÷2] = heap[i÷2], heap[i]
        i ÷= 2
    end
end

function heap_pop!(heap)
    heap[1], heap[end] = heap[end], heap[1]
    top, i = pop!(heap), 1
    while 2i <= length(heap)
        child = 2i < length(heap) && heap[2i+1] < heap[2i] ? 2i + 1 : 2i
        heap[child] < heap[i] || break
        heap[i], heap[child] = heap[child], heap[i]
        i = child
    end
    return top
end

function distances(edges, start)
    best, heap = Dict(), []
    heap_push!(heap, (0, start))
    while !isempty(heap)
        distance, node = heap_pop!(heap)
        haskey(best, node) && continue
        best[node] = distance
        for (next, weight) in edges[node]
            haskey(best, next) || heap_push!(heap, (distance + weight, next))
        end
    end
    return best
end

edges = Dict(i => [(i * k % 5003 + 1, (i + k) % 17 + 1) for k in 2:7] for i in 1:5003)
println(sum(maximum(values(distances(edges, start))) for start in 1:12))
