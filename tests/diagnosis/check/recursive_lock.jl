# Taking a recursive lock again, from inside the callback, waits for nobody.
# expect: ok
# command: check
const lib = ENV["NATIVES"]
mutex(number) = @ccall lib.nat_mutex(number::Cint)::Ptr{Cvoid}
callback(x::Cint)::Cint = x
noop() = @cfunction(callback, Cint, (Cint,))

again(::Cint)::Cint = @ccall lib.nat_call_holding(mutex(2)::Ptr{Cvoid}, noop()::Ptr{Cvoid})::Cint
f = @cfunction(again, Cint, (Cint,))
@ccall gc_safe=true lib.nat_call_holding(mutex(2)::Ptr{Cvoid}, f::Ptr{Cvoid})::Cint
