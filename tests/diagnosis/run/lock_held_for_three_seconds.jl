# The collector waits for a thread that waits for a lock, whose holder is only slow.
# expect: ok
const lib = ENV["NATIVES"]
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

function holder()
    @ccall gc_safe=true lib.nat_lock()::Cvoid
    @ccall lib.nat_post(0::Cint)::Cvoid
    @ccall lib.nat_sleep_ms(3000::Cint)::Cvoid
    @ccall lib.nat_unlock()::Cvoid
end
a = Threads.@spawn holder()
await(0)
b = Threads.@spawn @ccall lib.nat_post_then_lock_unlock(1::Cint)::Cint
await(1)
GC.gc()
wait(a)
println(fetch(b))  # prints: 7
