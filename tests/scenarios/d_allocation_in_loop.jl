# An allocation is a safepoint under every policy, so a loop that allocates cannot hold a collection
# up.
# expect: ok
# julia: ok
# flags: --polls=allocations
# rule: 5
# report: go 10958
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const stop = Threads.Atomic{Bool}(false)
const latest = Ref(Int[])

function spin()
    post(0)
    while !stop[]
        latest[] = [1, 2, 3]
    end
end

t = Threads.@spawn spin()
await(0)
GC.gc()
stop[] = true
wait(t)
println("done")  # prints: done
