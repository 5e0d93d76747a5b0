# The argument does not fit a Cint, so its conversion throws. That happens inside the manual region.
# expect: assertion work-in-safe-state
# julia: skip its release build does not assert, and may corrupt its heap
# rule: 3, 9
# report: ObjectiveC.jl 43
function magnitude(x)
    state = @ccall jl_gc_safe_enter()::Int8
    result = @ccall abs(x::Cint)::Cint
    @ccall jl_gc_safe_leave(state::Int8)::Cvoid
    return result
end

try
    magnitude(2^40)
catch e
    println("caught ", typeof(e))
end
GC.gc()
