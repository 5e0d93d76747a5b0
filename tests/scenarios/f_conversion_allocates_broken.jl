# Converting an argument is script code, and this conversion builds a string. It runs inside the
# manual region.
# expect: assertion work-in-safe-state
# julia: skip its release build does not assert, and may corrupt its heap
# rule: 3, 9
# report: ObjectiveC.jl 43
struct Selector
    number::Int
end
Base.cconvert(::Type{Cstring}, s::Selector) = "selector $(s.number)"

function measure(selector)
    state = @ccall jl_gc_safe_enter()::Int8
    result = @ccall strlen(selector::Cstring)::Csize_t
    @ccall jl_gc_safe_leave(state::Int8)::Cvoid
    return result
end

println(measure(Selector(7)))
