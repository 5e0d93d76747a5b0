# A callback leaves its manual region before it returns to C.
# expect: ok
# julia: ok
# rule: 10
# report: ObjectiveC.jl 43
const lib = ENV["NATIVES"]

function callback(x::Cint)::Cint
    state = @ccall jl_gc_safe_enter()::Int8
    @ccall lib.nat_post(0::Cint)::Cvoid
    @ccall jl_gc_safe_leave(state::Int8)::Cvoid
    return x
end

call() = @ccall lib.nat_call(@cfunction(callback, Cint, (Cint,))::Ptr{Cvoid}, 5::Cint)::Cint
println(call())  # prints: 5
