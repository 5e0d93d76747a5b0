# Two read holds never block each other.
# expect: ok
# command: check
const lib = ENV["NATIVES"]
callback(x::Cint)::Cint = x
noop() = @cfunction(callback, Cint, (Cint,))

@ccall lib.nat_call_rdlocked(noop()::Ptr{Cvoid}, 0::Cint)::Cint
