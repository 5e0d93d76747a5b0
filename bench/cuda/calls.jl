# The time of three driver calls, and of `@cuda`, in nanoseconds. Its argument is the PTX.
using CUDA

function measure(call, name)
    best = minimum(1:100) do _
        start = time_ns()
        for _ in 1:500
            call()
        end
        taken = time_ns() - start
        synchronize()
        taken
    end
    println(name, " ", best / 500)
end

idle() = nothing

function main(f, s)
    measure(() -> CUDA.unwrap(CUDA.Driver.cuCtxGetCurrent()), "cuCtxGetCurrent")
    measure(() -> CUDA.unwrap(CUDA.Driver.cuStreamQuery(s)), "cuStreamQuery")
    measure(() -> CUDA.unwrap(CUDA.Driver.cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, s, C_NULL, C_NULL)), "cuLaunchKernel")
    measure(() -> (@cuda idle(); nothing), "@cuda")
end
main(CuFunction(CuModule(ARGS[1]), "kernel"), stream())
