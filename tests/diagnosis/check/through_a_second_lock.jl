# Mutex 0 never spans script code, but its holder awaits a mutex that does.
# expect: hazard unsafe-lock-wait
# command: check
const lib = ENV["NATIVES"]
mutex(number) = @ccall lib.nat_mutex(number::Cint)::Ptr{Cvoid}
callback(x::Cint)::Cint = x
noop() = @cfunction(callback, Cint, (Cint,))

@ccall gc_safe=true lib.nat_call_holding(mutex(1)::Ptr{Cvoid}, noop()::Ptr{Cvoid})::Cint
@ccall gc_safe=true lib.nat_lock_both(mutex(0)::Ptr{Cvoid}, mutex(1)::Ptr{Cvoid})::Cvoid
@ccall lib.nat_call_holding(mutex(0)::Ptr{Cvoid}, C_NULL::Ptr{Cvoid})::Cint  # advice: tag-gc-safe
