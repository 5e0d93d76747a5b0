# Checksums, base 64, variable-length integers, a packed record and a Huffman code.
using Test

const CRC_TABLE = map(UInt32(0):UInt32(255)) do c
    for _ in 1:8
        c = isodd(c) ? 0xedb88320 ⊻ (c >> 1) : c >> 1
    end
    c
end
crc32(bytes) = ~foldl((c, b) -> CRC_TABLE[(c ⊻ b) & 0xff + 1] ⊻ (c >> 8), bytes; init=typemax(UInt32))

function fnv1a(text)
    h = 0xcbf29ce484222325
    for byte in codeunits(text)
        h = (h ⊻ byte) * 0x00000100000001b3
    end
    h
end
@show crc32(codeunits("123456789")) fnv1a("hello")

const ALPHABET = ['A':'Z'; 'a':'z'; '0':'9'; '+'; '/']
function base64(bytes::AbstractVector{UInt8})
    out = Char[]
    for group in Iterators.partition(bytes, 3)
        word = reduce(|, UInt32(b) << (24 - 8i) for (i, b) in enumerate(group))
        append!(out, [k <= length(group) ? ALPHABET[(word >> (18 - 6k)) & 63 + 1] : '=' for k in 0:3])
    end
    String(out)
end
println(base64.(Vector{UInt8}.(["M", "Ma", "Man", "héllo"])))

function write_varint(io::IO, n::Int64)
    u = reinterpret(UInt64, (n << 1) ⊻ (n >> 63))
    while u >= 0x80
        write(io, u % UInt8 | 0x80)
        u >>>= 7
    end
    write(io, UInt8(u))
end

function read_varint(io::IO)
    u, shift = UInt64(0), 0
    while true
        byte = read(io, UInt8)
        u |= UInt64(byte & 0x7f) << shift
        byte < 0x80 && return signed(u >> 1) ⊻ -signed(u & 1)
        shift += 7
    end
end

numbers = [0, -1, 300, typemin(Int)]
buffer = IOBuffer()
foreach(n -> write_varint(buffer, n), numbers)
packed = take!(buffer)
println(bytes2hex(packed), " ", packed[1:4])

struct Header
    magic::UInt16
    flags::UInt8
    length::UInt32
    scale::Float32
end
println(sizeof(Header), " ", [(fieldname(Header, i), Int(fieldoffset(Header, i))) for i in 1:fieldcount(Header)])
header = Header(0xcafe, 0b101, 1500, 0.25)
write(buffer, hton(header.magic), header.flags, hton(header.length), header.scale)
println(header, " ", join(string.(take!(buffer), base=16, pad=2), ":"))

function huffman(text)
    forest = [(count(==(c), text), string(c), [c => ""]) for c in unique(text)]
    while length(forest) > 1
        sort!(forest; by=tree -> tree[1:2], rev=true)
        (m, s, low), (n, t, high) = pop!(forest), pop!(forest)
        push!(forest, (m + n, s * t, vcat([c => "0" * code for (c, code) in low], [c => "1" * code for (c, code) in high])))
    end
    sort(forest[1][end])
end
println(huffman("abracadabra"))

passed = @test let input = IOBuffer(packed)
    [read_varint(input) for _ in numbers] == numbers && eof(input)
end
@test_throws EOFError read_varint(IOBuffer([0x80]))

# prints: crc32(codeunits("123456789")) = 0xcbf43926
# prints: fnv1a("hello") = 0xa430d84680aabd0b
# prints: ["TQ==", "TWE=", "TWFu", "aMOpbGxv"]
# prints: 0001d804ffffffffffffffffff01 UInt8[0x00, 0x01, 0xd8, 0x04]
# prints: 12 [(:magic, 0), (:flags, 2), (:length, 4), (:scale, 8)]
# prints: Header(0xcafe, 0x05, 0x000005dc, 0.25f0) ca:fe:05:00:00:05:dc:00:00:80:3e
# prints: ['a' => "0", 'b' => "110", 'c' => "1110", 'd' => "1111", 'r' => "10"]
