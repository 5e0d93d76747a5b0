# A task that waits for a ReentrantLock is GC-safe, so the lock's holder can collect.
# expect: ok
# julia: ok
# rule: 6
# report: julia 56638
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const guard = ReentrantLock()
lock(guard)
t = Threads.@spawn begin
    post(0)
    lock(() -> "locked", guard)
end
await(0)
for _ in 1:20
    GC.gc(false)
end
unlock(guard)
println(fetch(t))  # prints: locked
