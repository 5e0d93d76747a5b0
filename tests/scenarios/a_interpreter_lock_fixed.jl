# There is no callback here. One call takes a lock, as one takes another interpreter's global lock,
# and script code runs until a later call drops it. A second task asks for it GC-safe.
# expect: ok
# julia: ok
# rule: 7
# report: PythonCall.jl 627
const lib = ENV["NATIVES"]
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const WAITING = 0

function waiter()
    @ccall gc_safe=true lib.nat_post_then_lock(WAITING::Cint)::Cvoid
    @ccall lib.nat_unlock()::Cvoid
end

@ccall gc_safe=true lib.nat_lock()::Cvoid
t = Threads.@spawn waiter()
await(WAITING)
GC.gc()
@ccall lib.nat_unlock()::Cvoid
wait(t)
println("done")  # prints: done
