# Only the worker that runs script code makes the wait a hazard.
# expect: hazard unsafe-thread-wait
# command: check
const lib = ENV["NATIVES"]
callback(x::Cint)::Cint = x
noop() = @cfunction(callback, Cint, (Cint,))

@ccall lib.nat_await_worker(C_NULL::Ptr{Cvoid})::Cint
@ccall lib.nat_await_worker(noop()::Ptr{Cvoid})::Cint  # advice: tag-gc-safe
