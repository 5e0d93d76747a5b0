# Converting an argument is script code, and this conversion builds a string. It runs before the
# tagged call goes safe.
# expect: ok
# julia: ok
# rule: 3, 9
# report: ObjectiveC.jl 43
struct Selector
    number::Int
end
Base.cconvert(::Type{Cstring}, s::Selector) = "selector $(s.number)"

function measure(selector)
    result = @ccall gc_safe=true strlen(selector::Cstring)::Csize_t
    return result
end

println(measure(Selector(7)))  # prints: 10
