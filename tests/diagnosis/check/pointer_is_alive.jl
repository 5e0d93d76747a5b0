# Each owner is kept: by GC.@preserve, by a later use, by a global, or by another task.
# expect: ok
# command: check
const lib = ENV["NATIVES"]

total(p, n) = @ccall lib.nat_sum_bytes(p::Ptr{UInt8}, n::Int64)::Int64
const kept = [fill(0x01, 8)]
function main()
    a, b, c = fill(0x01, 8), fill(0x01, 8), fill(0x01, 8)
    sum = GC.@preserve a total(pointer(a), 8)
    sum += total(pointer(b), 8) + length(b)
    sum += total(pointer(kept[1]), 8)
    p = pointer(c)
    return sum + GC.@preserve c fetch(Threads.@spawn total(p, 8))
end
println(main())  # prints: 40
