# A manual region that only calls C, on values that it already has, works: another thread collects
# while the call waits. A region may also begin in one function and end in another.
# expect: ok
# julia: ok
# rule: 9, 10
# report: CUDA.jl 2262
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const IN_C, COLLECTED = Cint(0), Cint(1)
@noinline enter() = @ccall jl_gc_safe_enter()::Int8
leave(state) = @ccall jl_gc_safe_leave(state::Int8)::Cvoid

@noinline function blocking_call(posted::Cint, awaited::Cint)
    state = enter()
    @ccall lib.nat_post_then_wait(posted::Cint, awaited::Cint)::Cvoid
    leave(state)
end

blocking_call(Cint(-1), Cint(-1))  # The first call looks the symbol up.
t = Threads.@spawn blocking_call(IN_C, COLLECTED)
await(IN_C)
GC.gc()
post(COLLECTED)
wait(t)
println("done")  # prints: done
