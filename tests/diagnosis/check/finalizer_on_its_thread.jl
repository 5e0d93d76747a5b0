# A finalizer on its own thread just waits its turn.
# expect: ok
# command: check
# flags: --finalizers=thread
const lib = ENV["NATIVES"]

const kept = Ref{Any}(nothing)
release(_) = @ccall gc_safe=true lib.nat_post_then_lock_unlock((-1)::Cint)::Cint  # advice: none
allocate(x::Cint)::Cint = (kept[] = [x]; x)
call() = @ccall gc_safe=true lib.nat_call_locked(
    @cfunction(allocate, Cint, (Cint,))::Ptr{Cvoid}, 0::Cint)::Cint
handle = finalizer(release, Ref(0))
call()
