# No collection happens, so the sum is right, but the vector is past its last use.
# expect: hazard dead-pointer
# command: check
const lib = ENV["NATIVES"]

total(p, n) = @ccall lib.nat_sum_bytes(p::Ptr{UInt8}, n::Int64)::Int64
function main()
    bytes = fill(0x01, 8)
    return total(pointer(bytes), 8)
end
println(main())  # prints: 8
