# At top level, a region that only makes foreign calls works, though its values are globals.
# expect: ok
# julia: ok
# rule: 9, 10
# report: CUDA.jl 2262
const lib = ENV["NATIVES"]
next(x::Cint) = x + Cint(1)

state = @ccall jl_gc_safe_enter()::Int8
@ccall fabs((-2.5)::Cdouble)::Cdouble
result = @ccall lib.nat_call(@cfunction(next, Cint, (Cint,))::Ptr{Cvoid}, 41::Cint)::Cint
@ccall jl_gc_safe_leave(state::Int8)::Cvoid
println(result)  # prints: 42
