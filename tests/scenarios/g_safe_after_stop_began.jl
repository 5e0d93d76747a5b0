# A collector may be waiting for a thread already when that thread enters a tagged call, which here
# ends only after the collection. The thread polls as it goes safe, and wakes the collector. The
# search tries each such moment.
# expect: ok
# command: explore
# julia: ok
# flags: --schedules 100
# rule: 1, 3
# report: julia 62636
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

function main()
    t = Threads.@spawn (post(0); await(1))
    await(0)
    GC.gc()
    post(1)
    wait(t)
end

main()
