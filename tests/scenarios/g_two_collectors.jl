# Three tasks ask for collections at the same time. One at a time stops the world, and the others
# park for it.
# expect: ok
# julia: ok
# rule: 1, 4
# report: julia 62627
mutable struct Node
    value::Int
    next::Union{Node,Nothing}
end
total(node) = node === nothing ? 0 : node.value + total(node.next)

function build()
    list = nothing
    for i in 1:10
        list = Node(i, list)
        GC.gc(false)
    end
    return total(list)
end

println(fetch.([Threads.@spawn(build()) for _ in 1:3]))  # prints: [55, 55, 55]
