# Sleeping is the runtime's work, and it goes safe by itself. Doing it inside a manual region breaks
# the promise.
# expect: assertion work-in-safe-state
# julia: skip its release build does not assert, and may corrupt its heap
# rule: 6, 9
# report: ObjectiveC.jl 43
function pause()
    state = @ccall jl_gc_safe_enter()::Int8
    sleep(0.001)
    @ccall jl_gc_safe_leave(state::Int8)::Cvoid
end

pause()
println("awake")
