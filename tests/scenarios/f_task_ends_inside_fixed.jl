# A task leaves its manual region before it ends.
# expect: ok
# julia: ok
# rule: 10
# report: julia 57057
const lib = ENV["NATIVES"]

function work()
    state = @ccall jl_gc_safe_enter()::Int8
    @ccall lib.nat_post(0::Cint)::Cvoid
    @ccall jl_gc_safe_leave(state::Int8)::Cvoid
    return nothing
end

wait(Threads.@spawn work())
println("done")  # prints: done
