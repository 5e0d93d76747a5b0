# A raw pointer is still in use after the last use of its owner. GC.@preserve keeps the owner, and
# so holds its finalizer back.
# expect: ok
# julia: ok
# rule: 17
# report: CUDA.jl 778
const lib = ENV["NATIVES"]

mutable struct Buffer
    pointer::Ptr{UInt8}
end
const memory = Libc.malloc(16)
atexit(() -> (GC.gc(); Libc.free(memory)))
set(pointer, byte) = @ccall memset(pointer::Ptr{UInt8}, byte::Cint, 16::Csize_t)::Ptr{UInt8}
@noinline ones_buffer() = finalizer(b -> set(b.pointer, 0), Buffer(set(memory, 1)))

function sum_later(pointer)
    GC.gc()
    return @ccall lib.nat_sum_bytes(pointer::Ptr{UInt8}, 16::Int64)::Int64
end

function main()
    buffer = ones_buffer()
    return GC.@preserve buffer sum_later(buffer.pointer)
end

@assert main() == 16
