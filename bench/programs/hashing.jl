# Checksums in narrow integers: a table-driven CRC and a shift-register generator.
function crc_entry(byte)
    crc = UInt32(byte)
    for _ in 1:8
        crc = isodd(crc) ? (crc >> 1) ⊻ 0xedb88320 : crc >> 1
    end
    return crc
end
const table = crc_entry.(0:255)
crc32(bytes) = ~foldl((crc, byte) -> table[(crc⊻byte)&0xff+1] ⊻ (crc >> 8), bytes; init=typemax(UInt32))

function noise(count)
    state = UInt32(1)
    return map(1:count) do _
        state ⊻= state << 13
        state ⊻= state >> 17
        state ⊻= state << 5
        state % UInt8
    end
end
println(crc32(noise(4_000_000)))
