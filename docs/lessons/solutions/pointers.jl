# This prints the right answer, by luck. Make `check` agree.
# expect: ok
# command: check
function length_after_first(text)
    bytes = push!(collect(codeunits(text)), 0x00)
    return GC.@preserve bytes @ccall strlen((pointer(bytes) + 1)::Ptr{UInt8})::Csize_t
end

println(length_after_first("pointer"))  # prints: 6
