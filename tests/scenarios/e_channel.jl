# One task waits to take from an empty channel, and another to put into a full one. Both are
# GC-safe, and the value that is still to be put survives the collections.
# expect: ok
# julia: ok
# rule: 6
# report: ocaml 13713
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const empty_channel, full_channel = Channel{Vector{Int}}(1), Channel{Vector{Int}}(1)
put!(full_channel, [1])
taker = Threads.@spawn (post(0); take!(empty_channel))
putter = Threads.@spawn (post(0); put!(full_channel, [2, 3]))
await(0)
await(0)
for _ in 1:20
    GC.gc(false)
end
put!(empty_channel, [4])
println(take!(full_channel), take!(full_channel), fetch(taker))  # prints: [1][2, 3][4]
wait(putter)
