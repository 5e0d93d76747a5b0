# Neither a try-lock nor a timed one can hang.
# expect: ok
# command: check
const lib = ENV["NATIVES"]
mutex(number) = @ccall lib.nat_mutex(number::Cint)::Ptr{Cvoid}
callback(x::Cint)::Cint = x
noop() = @cfunction(callback, Cint, (Cint,))

@ccall gc_safe=true lib.nat_call_holding(mutex(0)::Ptr{Cvoid}, noop()::Ptr{Cvoid})::Cint
@ccall lib.nat_post_then_lock_ms((-1)::Cint, mutex(0)::Ptr{Cvoid}, 10::Cint)::Cint
@ccall gc_safe=true lib.nat_call_locked(noop()::Ptr{Cvoid}, 0::Cint)::Cint
@ccall lib.nat_is_locked()::Cint
