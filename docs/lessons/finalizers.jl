# A C library has one lock, which both its work and its clean-up take. Every call is tagged.
const mutex = Libc.calloc(1, 64)
take() = @ccall gc_safe=true pthread_mutex_lock(mutex::Ptr{Cvoid})::Cint
give() = @ccall gc_safe=true pthread_mutex_unlock(mutex::Ptr{Cvoid})::Cint

mutable struct Plan
    size::Int
end
destroy(::Plan) = (take(); give())
const plans = [finalizer(destroy, Plan(8))]

function work()
    take()
    empty!(plans)
    GC.gc()  # Any allocation could do the same.
    give()
end

work()
println("done")
