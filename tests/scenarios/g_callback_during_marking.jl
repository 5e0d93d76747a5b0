# A callback may arrive at any moment of another thread's collection. It polls on entry, so it never
# touches the heap before that collection is over. The search tries each such moment.
# expect: ok
# command: explore
# julia: ok
# flags: --schedules 300
# rule: 4, 11
# report: julia 62636
const lib = ENV["NATIVES"]

mutable struct Node
    value::Int
    next::Union{Node,Nothing}
end
total(node) = node === nothing ? 0 : node.value + total(node.next)
const list = Node(0, nothing)

function callback(x::Cint)::Cint
    list.next = Node(x, list.next)
    return x
end

function grow()
    f = @cfunction(callback, Cint, (Cint,))
    @ccall gc_safe=true lib.nat_call_repeatedly(f::Ptr{Cvoid}, 2::Cint)::Cint
end

t = Threads.@spawn grow()
GC.gc()
wait(t)
@assert total(list) == 3
