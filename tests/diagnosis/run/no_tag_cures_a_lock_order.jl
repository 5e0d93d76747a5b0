# A collector waits for both untagged calls, but they would hang without it too.
# expect: deadlock lock-order
const lib = ENV["NATIVES"]
mutex(number) = @ccall lib.nat_mutex(number::Cint)::Ptr{Cvoid}
take(m) = @ccall gc_safe=true pthread_mutex_lock(m::Ptr{Cvoid})::Cint
give(m) = @ccall pthread_mutex_unlock(m::Ptr{Cvoid})::Cint
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

function cross(first, second, mine, theirs)
    take(mutex(first))
    @ccall gc_safe=true lib.nat_post_then_wait(mine::Cint, theirs::Cint)::Cvoid
    m = mutex(second)
    @ccall lib.nat_post(2::Cint)::Cvoid
    @ccall pthread_mutex_lock(m::Ptr{Cvoid})::Cint  # advice: none
end
println("started")  # prints: started
Threads.@spawn cross(0, 1, 0, 1)
Threads.@spawn cross(1, 0, 1, 0)
await(2)
await(2)
GC.gc()
