# One task waits for an event, and a second waits for the first. Neither holds a collection up.
# expect: ok
# julia: ok
# rule: 6
# report: cpython 118412
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const event = Base.Event()
inner = Threads.@spawn (post(0); wait(event); "notified")
outer = Threads.@spawn (post(0); fetch(inner))
await(0)
await(0)
for _ in 1:20
    GC.gc(false)
end
notify(event)
println(fetch(outer))  # prints: notified
