# A callback enters a manual region, and returns to C without leaving it.
# expect: assertion work-in-safe-state
# julia: skip its release build does not assert, and may corrupt its heap
# rule: 10
# report: ObjectiveC.jl 43
const lib = ENV["NATIVES"]

function callback(x::Cint)::Cint
    state = @ccall jl_gc_safe_enter()::Int8
    @ccall lib.nat_post(0::Cint)::Cvoid
    return x
end

call() = @ccall lib.nat_call(@cfunction(callback, Cint, (Cint,))::Ptr{Cvoid}, 5::Cint)::Cint
println(call())
