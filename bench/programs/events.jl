# A simulation whose events wait in a binary heap.
struct Arrival
    time::Float64
    station::Int
end
Base.isless(a::Arrival, b::Arrival) = a.time < b.time

function add!(heap, item)
    i = length(push!(heap, item))
    while i > 1 && heap[i] < heap[i÷2]
        heap[i], heap[i÷2] = heap[i÷2], heap[i]
        i ÷= 2
    end
end

function next!(heap)
    top, last = heap[1], pop!(heap)
    i, n = 1, length(heap)
    while 2i <= n
        child = 2i < n && heap[2i+1] < heap[2i] ? 2i + 1 : 2i
        heap[child] < last || break
        heap[i] = heap[child]
        i = child
    end
    n > 0 && (heap[i] = last)
    return top
end

function main()
    heap, x, total = Arrival[], 1, 0
    foreach(i -> add!(heap, Arrival(i / 7, i)), 1:1000)
    for _ in 1:400_000
        event = next!(heap)
        x = x * 16807 % 2147483647
        total += event.station
        add!(heap, Arrival(event.time + x / 1e7, event.station))
    end
    println(total)
end
main()
