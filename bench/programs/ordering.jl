# Depth-first search of a graph of objects: an order to build in, and the longest chain.
mutable struct Target
    name
    needs
    depth
end

function visit!(order, seen, target)
    target in seen && return
    push!(seen, target)
    for need in target.needs
        visit!(order, seen, need)
    end
    target.depth = 1 + maximum(need.depth for need in target.needs; init=0)
    push!(order, target.name)
end

targets = [Target("t$i", [], 0) for i in 1:5000]
for i in 2:5000, k in 1:5
    push!(targets[i].needs, targets[i*k*7919%10007%(i-1)+1])
end
for _ in 1:80
    order, seen = [], Set()
    foreach(target -> visit!(order, seen, target), reverse(targets))
end
println(maximum(target.depth for target in targets))
