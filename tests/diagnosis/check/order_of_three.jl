# A cycle of two script locks and a native one.
# expect: hazard lock-order
# command: check
const lib = ENV["NATIVES"]
mutex(number) = @ccall lib.nat_mutex(number::Cint)::Ptr{Cvoid}
take(m) = @ccall gc_safe=true pthread_mutex_lock(m::Ptr{Cvoid})::Cint
give(m) = @ccall pthread_mutex_unlock(m::Ptr{Cvoid})::Cint

const a, b = ReentrantLock(), ReentrantLock()
@lock a @lock b nothing
@lock b (take(mutex(0)); give(mutex(0)))
take(mutex(0))
@lock a nothing
give(mutex(0))
