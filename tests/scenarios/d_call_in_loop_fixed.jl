# A task spins in a loop that calls a function and allocates nothing. With polls at calls, that is
# enough.
# expect: ok
# julia: ok
# flags: --polls=calls
# rule: 5
# report: jdk 7513
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const stop = Threads.Atomic{Bool}(false)
@noinline stopped() = stop[]

function spin()
    post(0)
    while !stopped()
    end
end

t = Threads.@spawn spin()
await(0)
GC.gc()
stop[] = true
wait(t)
println("done")  # prints: done
