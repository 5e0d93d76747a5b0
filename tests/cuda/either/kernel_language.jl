# Whatever a kernel may compute, it computes as the host does. With the argument `compile`, NVRTC
# gets each kernel even on the simulated driver.
# expect: ok
using CUDA

apply!(results, f, inputs) = (results[threadIdx().x] = f(inputs[threadIdx().x]); nothing)

function agrees(f, inputs; same=isequal, host=f)
    expected = map(host, inputs)
    results = CuArray{eltype(expected)}(undef, length(inputs))
    "compile" in ARGS && sprint(CUDA.code_ptx, apply!, (typeof(results), typeof(f), CuVector{eltype(inputs)}))
    @cuda threads=length(inputs) apply!(results, f, CuArray(inputs))
    all(map(same, Array(results), expected)) || println(f, " gives ", Array(results), ", not ", expected)
end

integers(x) = (x * x + x, -x, x ÷ 7, rem(x, 5), mod(x, 5), fld(x, 4), x ÷ 4, x % 8, x >> 3, x >>> 3, x << 9, xor(x, ~x >> 1),
    abs(x), count_ones(x), leading_zeros(x), trailing_zeros(x), x % UInt8, Float32(x), x / 3, isodd(x), x^3)
for T in (Int8, UInt16, Int32, UInt32, Int64, UInt64)
    agrees(integers, T[typemin(T), 0, 1, 100, typemax(T)])
end

floats(x) = (x * x + x, x / 3, -x, sqrt(abs(x)), floor(x), round(x), min(x, 1), x < 1, x == x, Float32(x), Float64(x),
    copysign(one(x), x), isnan(x), fma(x, x, x), rem(x, 2), isfinite(x) ? trunc(Int, x) : 0, clamp(x, 0, 1))
for T in (Float32, Float64)
    agrees(floats, T[-2.5, -0.0, 0.1, 1e-40, 12345.678, Inf, NaN])
    close(a, b) = all(map(isapprox, a, b))
    agrees(x -> (sin(x), exp(x), log(x), tanh(x), x^x, atan(x, 2), hypot(x, 1), sinpi(x)), T[0.25, 1.5, 3.75]; same=close)
    agrees(x -> (CUDA.tanh(x), CUDA.exp(x), CUDA.rsqrt(x), CUDA.pow(x, 3)), T[0.25, 1.5, 3.75];
        host=x -> (tanh(x), exp(x), 1 / sqrt(x), x^3), same=close)
end

struct Particle
    alive::Bool
    position::NTuple{3,Float32}
    charge::Int16
end
@noinline moved(p::Particle, by) = Particle(!p.alive, map(x -> x + by, p.position), p.charge + 1)
agrees(p -> moved(p, p.position[p.charge]), [Particle(isodd(i), (i, 2i, 3i), i) for i in 1:3])

function collatz(n)
    steps = 0
    while n != 1
        n = iseven(n) ? n ÷ 2 : 3n + 1
        steps += 1
        steps > 100 && break
    end
    return steps
end
agrees(collatz, collect(1:30))

maybe(x) = x > 2 ? nothing : x > 1 ? 0.5 : x
agrees(x -> Float64(something(maybe(x), -1)), [1, 2, 3])
scaled(k) = x -> sum(i * k for i in x:-2:1; init=0)
agrees(scaled(3), [0, 5, 8])

convert_kernel!(v, ::Type{T}, options) where {T} = (v[1] = typemax(T) + options.extra; nothing)
v = CUDA.zeros(Int, 1)
@cuda convert_kernel!(v, Int8, (extra=2,))
println(Array(v))  # prints: [129]

function extremes!(v)
    CUDA.atomic_max!(pointer(v, 1), threadIdx().x)
    CUDA.atomic_min!(pointer(v, 2), -threadIdx().x)
    CUDA.@atomic v[3] -= 1
    return
end
v = CUDA.zeros(Int, 3)
@cuda threads=40 blocks=2 extremes!(v)
println(Array(v))  # prints: [40, -40, -80]

function summarise!(out, v, empty)
    out[1], out[2], out[3] = maximum(v), sum(x -> x * x, v), sum(v) + prod(v) + sum(empty)
    return
end
v = CUDA.zeros(Int, 3)
@cuda summarise!(v, CuArray([2, 5, 3]), CuArray(Int[]))
println(Array(v))  # prints: [5, 38, 40]
