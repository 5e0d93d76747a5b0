# The joined thread runs script code, and so could collect.
# expect: hazard unsafe-thread-wait
# command: check
const lib = ENV["NATIVES"]
callback(x::Cint)::Cint = x
noop() = @cfunction(callback, Cint, (Cint,))

@ccall lib.nat_call_on_new_thread(noop()::Ptr{Cvoid}, 0::Cint)::Cint  # advice: tag-gc-safe
