# One collection follows another at once, so a thread that was parked for the first may wake inside
# the second. It looks at its poll word again before it goes on. The search tries each such moment.
# expect: ok
# command: explore
# julia: ok
# flags: --schedules 300
# rule: 4
# report: julia 62627
mutable struct Node
    value::Int
    next::Union{Node,Nothing}
end
total(node) = node === nothing ? 0 : node.value + total(node.next)
const list = Node(0, nothing)

t = Threads.@spawn for i in 1:2
    GC.safepoint()
    list.next = Node(i, list.next)
end
GC.gc()
GC.gc()
wait(t)
@assert total(list) == 3
