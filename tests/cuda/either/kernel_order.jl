# A kernel sees all that the work before it in its stream has written, and spoils nothing that this
# work has yet to read, although a device may start it early.
# expect: ok
using CUDA

# The first block dawdles, so the other blocks end long before it reads and writes.
function slow_step!(to, from, delay)
    i = (blockIdx().x - 1) * blockDim().x + threadIdx().x
    j = length(from) + 1 - i
    for _ in 1:(blockIdx().x == 1 ? 2delay : 0)
        j = length(from) + 1 - j + (from[j] < 0)
    end
    to[i] = from[j] + 1
    return
end

rounds, delay = CUDA.is_simulated() ? (5, 1) : (2000, 50)
a, b, total = CUDA.zeros(Int, 1024), CUDA.zeros(Int, 1024), CUDA.zeros(Int, 1024)
for round in 1:rounds
    @cuda threads=256 blocks=4 slow_step!(b, a, delay)
    @cuda threads=256 blocks=4 slow_step!(a, b, delay)
    total .+= a
    round % 2 == 0 ? fill!(b, 0) : copyto!(b, total)
end
println(all(==(2rounds), a), " ", all(==(rounds * (rounds + 1)), total))  # prints: true true
