# The call is bracketed by hand, and its library's name is an undefined global. Raising
# UndefVarError allocates, while the thread has promised not to touch the heap.
# expect: assertion work-in-safe-state
# julia: skip its release build does not assert, and may corrupt its heap
# rule: 3, 9
# report: julia 57057
function get_property()
    state = @ccall jl_gc_safe_enter()::Int8
    result = @ccall libmissing.get_property()::Cint
    @ccall jl_gc_safe_leave(state::Int8)::Cvoid
    return result
end

collector = Threads.@spawn for _ in 1:5
    GC.gc(false)
end
try
    get_property()
catch e
    println("caught ", typeof(e), " for ", e.var)
end
wait(collector)
