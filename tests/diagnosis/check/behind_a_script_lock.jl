# Every call is made under one ReentrantLock, so nobody ever waits for the mutex.
# expect: ok
# command: check
const lib = ENV["NATIVES"]
callback(x::Cint)::Cint = x
noop() = @cfunction(callback, Cint, (Cint,))

const gate = ReentrantLock()
call() = @lock gate @ccall lib.nat_call_locked(noop()::Ptr{Cvoid}, 0::Cint)::Cint
foreach(wait, [Threads.@spawn(call()) for _ in 1:2])
