# Vector addition, a reduction in shared memory and a matrix product agree with the host.
# expect: ok
using CUDA

index() = (blockIdx().x - 1) * blockDim().x + threadIdx().x

function add!(c, a, b)
    i = index()
    i <= length(c) && (c[i] = a[i] + b[i])
    return
end

a, b = rand(Float32, 1000), rand(Float32, 1000)
c = CUDA.zeros(1000)
@cuda threads=256 blocks=4 add!(c, CuArray(a), CuArray(b))
println(Array(c) == a .+ b)  # prints: true

function sum!(total, values)
    partial = CuStaticSharedArray(eltype(values), 128)
    t = threadIdx().x
    partial[t] = index() <= length(values) ? values[index()] : 0
    width = 64
    while width > 0
        sync_threads()
        t <= width && (partial[t] += partial[t+width])
        width ÷= 2
    end
    t == 1 && CUDA.@atomic total[1] += partial[1]
    return
end

for T in (Int32, Int64, Float32, Float64)
    total = CUDA.zeros(T, 1)
    @cuda threads=128 blocks=8 sum!(total, CuArray{T}(1:1000))
    @assert Array(total) == [500500]
end

const TILE = 8
function multiply!(c, a, b, n)
    left, right = CuStaticSharedArray(Float32, TILE^2), CuStaticSharedArray(Float32, TILE^2)
    x, y = threadIdx().x, threadIdx().y
    row, column = (blockIdx().x - 1) * TILE + x, (blockIdx().y - 1) * TILE + y
    total = 0.0f0
    for start in 0:TILE:n-1
        left[x+(y-1)*TILE] = a[row+(start+y-1)*n]
        right[x+(y-1)*TILE] = b[start+x+(column-1)*n]
        sync_threads()
        for k in 1:TILE
            total += left[x+(k-1)*TILE] * right[k+(y-1)*TILE]
        end
        sync_threads()
    end
    c[row+(column-1)*n] = total
    return
end

n = 32
a, b, c = rand(Float32, n * n), rand(Float32, n * n), CUDA.zeros(n * n)
@cuda threads=(TILE, TILE) blocks=(n ÷ TILE, n ÷ TILE) multiply!(c, CuArray(a), CuArray(b), n)
product = [foldl(+, a[i+(k-1)*n] * b[k+(j-1)*n] for k in 1:n) for j in 1:n for i in 1:n]
println(Array(c) == product)  # prints: true

# A barrier in a function that is not inlined, and shared memory that the launch sizes.
@noinline swap(buffer, t, x) = (buffer[t] = x; sync_threads(); buffer[length(buffer)+1-t])
function reverse_kernel!(v)
    t = threadIdx().x
    v[t] = swap(CuDynamicSharedArray(Int, length(v)), t, v[t])
    return
end
v = CuArray(1:5)
kernel = @cuda launch=false reverse_kernel!(v)
@assert launch_configuration(kernel.fun).threads > 0
kernel(v; threads=5, shmem=40, stream=CuStream())
println(Array(v))  # prints: [5, 4, 3, 2, 1]

function spaces!(answers)
    shared = CuStaticSharedArray(Int, 1)
    for (i, space) in enumerate((CUDA.AS.Global, CUDA.AS.Shared, CUDA.AS.Constant, CUDA.AS.Local, CUDA.AS.SharedCluster))
        answers[i] = CUDA.is_address_from(pointer(answers), space) + 2CUDA.is_address_from(pointer(shared), space)
    end
    @assert CUDA.is_address_from(pointer(shared), :cluster_shared) && sum(answers) == 5
end
v = CUDA.zeros(Int, 5)
@cuda spaces!(v)
println(Array(v))  # prints: [1, 2, 0, 0, 2]

# A redefinition reaches a kernel that has been compiled already.
amount() = 1
bump!(v) = (v[1] += amount(); nothing)
v = CUDA.zeros(Int, 1)
@cuda bump!(v)
amount() = 10
@cuda bump!(v)
println(Array(v))  # prints: [11]

# A float that is out of range truncates to the same integer as on the host.
truncate_kernel!(out, v) = (i = threadIdx().x; out[i] = unsafe_trunc(Int, v[i]); nothing)
for T in (Float32, Float64)
    local v, out = T[0.5, -3.7, 1e30, -1e30, NaN, Inf, 9.2e18, 2.0^63, -2.0^63], CUDA.zeros(Int, 9)
    @cuda threads=9 truncate_kernel!(out, CuArray(v))
    @assert Array(out) == unsafe_trunc.(Int, v)
end
