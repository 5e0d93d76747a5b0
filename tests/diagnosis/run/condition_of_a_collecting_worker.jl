# A condition has no owner, so this is proven by every thread waiting.
# expect: deadlock unsafe-thread-wait
const lib = ENV["NATIVES"]

work(x::Cint)::Cint = (GC.gc(); x)
@ccall lib.nat_await_worker(@cfunction(work, Cint, (Cint,))::Ptr{Cvoid})::Cint  # advice: tag-gc-safe
