# The collector waits for an untagged call, which waits for a lock. But the lock's holder is in C
# and needs no collection, so it lets go in the end. A chain of waits is not a cycle.
# expect: ok
# julia: ok
# rule: 22
# report: julia 55956
const lib = ENV["NATIVES"]
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const HELD, WAITING = 0, 1

# It must not return to the runtime while it holds the lock, so it waits and unlocks in one call.
holder() = @ccall gc_safe=true lib.nat_hold_lock_ms(HELD::Cint, 3000::Cint)::Cvoid

function waiter()
    await(HELD)
    return @ccall lib.nat_post_then_lock_unlock(WAITING::Cint)::Cint
end

a = Threads.@spawn holder()
b = Threads.@spawn waiter()
await(WAITING)
GC.gc()
wait(a)
println(fetch(b))  # prints: 7
