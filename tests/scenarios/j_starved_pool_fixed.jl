# A small C pool is full of garbage, so the binding collects and tries again. It does so before it
# takes its lock, so the finalizers can run.
# expect: ok
# julia: ok
# rule: 15
# report: CUDA.jl 1461
const lib = ENV["NATIVES"]

mutable struct Handle
    id::Cint
end
const handles = Handle[]
const guard = ReentrantLock()

take() = @ccall lib.nat_pool_take()::Cint
give(handle) = @ccall lib.nat_pool_give(handle.id::Cint)::Cvoid

@noinline function acquire()
    id = take()
    if id == 0
        empty!(handles)
        GC.gc()
        id = take()
    end
    id == 0 && error("the pool is empty")
    return finalizer(give, Handle(id))
end

@noinline function register()
    handle = acquire()
    lock(() -> push!(handles, handle), guard)
    return nothing
end

for _ in 1:5
    register()
end
println(length(handles))  # prints: 1
