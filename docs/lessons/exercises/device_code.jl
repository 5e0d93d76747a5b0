# This kernel is refused. Make it run, and keep its answers.
# expect: ok
# flags: --cuda=simulated
using CUDA

digit_sum(n) = n == 0 ? 0 : n % 10 + digit_sum(n ÷ 10)

function digit_sums!(numbers)
    i = threadIdx().x
    numbers[i] = digit_sum(numbers[i])
    return
end

numbers = CuArray([7, 42, 999])
@cuda threads=3 digit_sums!(numbers)
println(Array(numbers))  # prints: [7, 6, 27]
