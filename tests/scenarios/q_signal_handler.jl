# A library installs its own handler for SIGSEGV. Julia's poll is a read of a protected page, so
# that handler gets it. Here a poll reads a word, and no signal is involved.
# expect: ok
# julia: error
# rule: 19
# report: julia 50278
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const stop = Threads.Atomic{Bool}(false)
const latest = Ref(Int[])

function spin()
    post(0)
    while !stop[]
        latest[] = [1, 2, 3]
        GC.safepoint()
    end
end

@ccall lib.nat_replace_segv_handler()::Cvoid
t = Threads.@spawn spin()
await(0)
GC.gc()
stop[] = true
wait(t)
println("done")  # prints: done
