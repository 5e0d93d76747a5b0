# Two tasks compete for standard output's lock while a third collects. No line is lost or torn.
# expect: ok
# julia: ok
# rule: 6
# report: cpython 118412
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

function chatter()
    post(0)
    println("a whole line")  # prints: a whole line
    println("a whole line")  # prints: a whole line
end

# Each task prints twice.
# prints: a whole line
# prints: a whole line
tasks = [Threads.@spawn(chatter()) for _ in 1:2]
await(0)
for _ in 1:20
    GC.gc(false)
end
foreach(wait, tasks)
