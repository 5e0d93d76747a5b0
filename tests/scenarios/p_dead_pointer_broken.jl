# A pointer into a vector is handed to C, after the vector's last use. No collection comes, so the
# answer is right by luck, and `check` names the call.
# expect: hazard dead-pointer
# command: check
# julia: ok
# rule: 17
# report: go 45364
const lib = ENV["NATIVES"]

function checksum()
    bytes = fill(0x01, 16)
    p = pointer(bytes)
    return @ccall lib.nat_sum_bytes(p::Ptr{UInt8}, 16::Int64)::Int64
end

println(checksum())  # prints: 16
