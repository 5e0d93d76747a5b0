# Arrays go to the device and come back, and a freed one is an error.
# expect: ok
using CUDA
failure(f) = try f(); nothing catch e; e end

@assert CUDA.functional() && device() in devices() && !isempty(CUDA.name(device()))
a = CuArray([1, 2, 3, 4])
println(Array(a), " ", length(a), " ", eltype(a), " ", sizeof(a))  # prints: [1, 2, 3, 4] 4 Int64 32
println(Array(CUDA.zeros(2)), Array(CUDA.ones(Int32, 2)))  # prints: Float32[0.0, 0.0]Int32[1, 1]
println(Array(fill!(CuArray{Float64}(undef, 5), 2)))  # prints: [2.0, 2.0, 2.0, 2.0, 2.0]
println(Array(CUDA.fill((0x01, 2.5), 3)) == fill((0x01, 2.5), 3))  # prints: true
println(Array(CuArray(Int[])), Array(cu([0.5])))  # prints: Int64[]Float32[0.5]
println(Array(CuVector{Float32}(1:3)))  # prints: Float32[1.0, 2.0, 3.0]

b = copy(a)
copyto!(b, 2, b, 1, 3)
copyto!(a, [9, 8])
a[4] = 7
println(Array(a), Array(b), " ", a[3], " ", sum(b), " ", a[2:3])  # prints: [9, 8, 3, 7][1, 1, 2, 3] 3 7 [8, 3]
println(copyto!(zeros(5), a))  # prints: [9.0, 8.0, 3.0, 7.0, 0.0]

@assert failure(() -> copyto!(a, collect(1:5))) isa BoundsError
@assert failure(() -> a[5]) isa BoundsError
@assert failure(() -> CuArray(["text"])) isa ArgumentError
@assert failure(() -> CuArray{Int}(undef, -1)) isa ArgumentError
@assert failure(() -> CuArray{UInt8}(undef, 2 * CUDA.total_memory())) isa OutOfGPUMemoryError

CUDA.unsafe_free!(a)
CUDA.unsafe_free!(a)
for use in (Array, pointer, x -> fill!(x, 0), x -> copyto!(b, x), x -> @cuda identity(x))
    e = failure(() -> use(a))
    @assert e isa ArgumentError && occursin("has been freed", e.msg)
end
