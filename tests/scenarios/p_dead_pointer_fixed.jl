# A pointer into a vector is handed to C. GC.@preserve keeps the vector for as long, and `check`
# finds nothing.
# expect: ok
# command: check
# julia: ok
# rule: 17
# report: go 45364
const lib = ENV["NATIVES"]

function checksum()
    bytes = fill(0x01, 16)
    p = pointer(bytes)
    return GC.@preserve bytes @ccall lib.nat_sum_bytes(p::Ptr{UInt8}, 16::Int64)::Int64
end

println(checksum())  # prints: 16
