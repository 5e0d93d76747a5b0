# A read hold spans a callback, so only the writer needs the tag.
# expect: hazard unsafe-lock-wait
# command: check
const lib = ENV["NATIVES"]
callback(x::Cint)::Cint = x
noop() = @cfunction(callback, Cint, (Cint,))

@ccall lib.nat_call_rdlocked(noop()::Ptr{Cvoid}, 0::Cint)::Cint
@ccall lib.nat_post_then_wrlock_unlock((-1)::Cint)::Cint  # advice: tag-gc-safe
