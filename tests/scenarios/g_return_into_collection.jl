# A tagged call may return at any moment of another thread's collection. It polls as it leaves the
# safe state, before it touches the heap. The search tries each such moment.
# expect: ok
# command: explore
# julia: ok
# flags: --schedules 300
# rule: 4
# report: julia 62636
const lib = ENV["NATIVES"]

mutable struct Node
    value::Int
    next::Union{Node,Nothing}
end
total(node) = node === nothing ? 0 : node.value + total(node.next)
const list = Node(0, nothing)

function grow()
    for i in 1:2
        @ccall gc_safe=true lib.nat_post((-1)::Cint)::Cvoid
        list.next = Node(i, list.next)
    end
end

t = Threads.@spawn grow()
GC.gc()
wait(t)
@assert total(list) == 3
