# This would be the driver deadlock, but the waiter gives up after half a second.
# expect: ok
const lib = ENV["NATIVES"]
mutex(number) = @ccall lib.nat_mutex(number::Cint)::Ptr{Cvoid}
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const waiter = Ref{Task}()
function collect_under_lock(::Cint)::Cint
    waiter[] = Threads.@spawn @ccall lib.nat_post_then_lock_ms(
        0::Cint, mutex(0)::Ptr{Cvoid}, 500::Cint)::Cint
    await(0)
    GC.gc()
    return 0
end
f = @cfunction(collect_under_lock, Cint, (Cint,))
@ccall gc_safe=true lib.nat_call_holding(mutex(0)::Ptr{Cvoid}, f::Ptr{Cvoid})::Cint
println(fetch(waiter[]))  # prints: 0
