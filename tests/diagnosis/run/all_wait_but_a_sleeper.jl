# Every task waits without a limit but one, which sleeps.
# expect: ok
const lib = ENV["NATIVES"]
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const done = Threads.Event()
a = Threads.@spawn await(0)
b = Threads.@spawn (wait(done); @ccall lib.nat_post(0::Cint)::Cvoid)
c = Threads.@spawn (sleep(0.5); notify(done))
wait(a)
