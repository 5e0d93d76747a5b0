# One collection follows another at once, so a thread that was parked for the first may wake inside
# the second. It looks at its poll word again before it goes on. The search tries each such moment.
# expect: ok
# command: explore
# julia: ok
# flags: --schedules 400
# rule: 4
# report: julia 62627
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

function main()
    Threads.@spawn (GC.gc(); GC.gc(); post(0))
    await(-1)  # This returns at once, perhaps into the first collection.
    await(0)
end

main()
