# Eight tasks launch, allocate, drop arrays and ask for occupancy with a callback that collects.
using CUDA

mark!(v, x) = (v[threadIdx().x] = x; nothing)

function work(rounds)
    for round in 1:rounds
        v = CuArray{Int}(undef, 8)
        kernel = @cuda threads=8 mark!(v, round)
        launch_configuration(kernel.fun; shmem=_ -> (GC.gc(false); 0))
        @assert Array(v) == fill(round, 8)
    end
end

function crowd(rounds)
    foreach(wait, [Threads.@spawn(work(rounds)) for _ in 1:8])
    CUDA.reclaim()
    return CUDA.free_memory()
end

# The first run loads the kernel, and lets the driver set aside what it needs for itself.
function main(rounds)
    before = crowd(20)
    lost = before - crowd(rounds)
    println("bytes in arrays: ", CUDA.used_memory(), ", lost: ", CUDA.is_simulated() ? lost : lost ÷ 2^24)
end
