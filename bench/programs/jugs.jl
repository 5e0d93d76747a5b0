# The states that pouring between three jugs can reach, breadth first.
function reachable(sizes)
    depth, queue = Dict((0, 0, 0) => 0), [(0, 0, 0)]
    while !isempty(queue)
        state = popfirst!(queue)
        for from in 0:3, to in 0:3
            from == to && continue
            poured = from == 0 ? sizes[to] - state[to] :
                to == 0 ? state[from] : min(state[from], sizes[to] - state[to])
            next = ntuple(i -> state[i] + (i == to ? poured : i == from ? -poured : 0), 3)
            if !haskey(depth, next)
                depth[next] = depth[state] + 1
                push!(queue, next)
            end
        end
    end
    return length(depth), maximum(values(depth))
end
println(join(reachable((151, 173, 199)), " "))
