# This kernel is refused. Make it run, and keep its answers.
# expect: ok
# flags: --cuda=simulated
using CUDA

function digit_sum(n)
    total = 0
    while n > 0
        total += n % 10
        n ÷= 10
    end
    return total
end

function digit_sums!(numbers)
    i = threadIdx().x
    numbers[i] = digit_sum(numbers[i])
    return
end

numbers = CuArray([7, 42, 999])
@cuda threads=3 digit_sums!(numbers)
println(Array(numbers))  # prints: [7, 6, 27]
