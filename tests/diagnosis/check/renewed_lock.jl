# A lock that is made where an old one was has none of its history.
# expect: ok
# command: check
const lib = ENV["NATIVES"]
callback(x::Cint)::Cint = x
noop() = @cfunction(callback, Cint, (Cint,))

const m = Libc.malloc(64)
renew() = @ccall pthread_mutex_init(m::Ptr{Cvoid}, C_NULL::Ptr{Cvoid})::Cint
renew()
@ccall gc_safe=true lib.nat_call_holding(m::Ptr{Cvoid}, noop()::Ptr{Cvoid})::Cint
renew()
@ccall lib.nat_call_holding(m::Ptr{Cvoid}, C_NULL::Ptr{Cvoid})::Cint
