# Float32 arithmetic stays in single precision, and each array uses its own space's instructions.
# expect: ok
using CUDA

function accumulate_kernel!(v, n)
    shared = CuStaticSharedArray(Float32, 32)
    shared[threadIdx().x] = v[threadIdx().x]
    sync_threads()
    total = 0.0f0
    for i in 1:n
        total += shared[i] * 0.1f0 / CUDA.tanh(v[i])
    end
    v[1] = total
    return
end

ptx = sprint(CUDA.code_ptx, accumulate_kernel!, Tuple{CuVector{Float32},Int})
println([occursin(word, ptx) for word in ("ld.global", "ld.shared", ".f64")])  # prints: Bool[1, 1, 0]
