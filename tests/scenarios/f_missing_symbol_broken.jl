# The library lacks the function. The lookup fails inside a manual safe region.
# expect: assertion work-in-safe-state
# julia: skip its release build does not assert, and may corrupt its heap
# rule: 3, 9
# report: julia 57057
const lib = ENV["NATIVES"]

function get_property()
    state = @ccall jl_gc_safe_enter()::Int8
    result = @ccall lib.nat_not_exported()::Cint
    @ccall jl_gc_safe_leave(state::Int8)::Cvoid
    return result
end

try
    get_property()
catch e
    println("caught ", typeof(e))
end
GC.gc()
