# An error in a finalizer is printed and ignored. It does not reach the code that happened to
# collect, and the other finalizers still run.
# expect: ok
# julia: ok
# rule: 14
# report: PyCall.jl 882
mutable struct Handle
    id::Int
end
const freed = Int[]
destroy(handle) = handle.id == 1 ? error("cannot free") : push!(freed, handle.id)
@noinline make(id) = (finalizer(destroy, Handle(id)); nothing)

make(1)
make(2)
GC.gc()
println(freed)  # prints: [2]
