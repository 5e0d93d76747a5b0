# A task enters a manual region, and ends without leaving it. Its thread would go back to the pool
# GC-safe.
# expect: assertion work-in-safe-state
# julia: skip its release build does not assert, and may corrupt its heap
# rule: 10
# report: julia 57057
const lib = ENV["NATIVES"]

function work()
    state = @ccall jl_gc_safe_enter()::Int8
    @ccall lib.nat_post(0::Cint)::Cvoid
    return nothing
end

wait(Threads.@spawn work())
println("done")
