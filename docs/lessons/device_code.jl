# One function runs as a kernel and is then called on the host. Another is recursive.
using CUDA

function square!(numbers)
    i = threadIdx().x
    numbers[i] = i * i
    return
end

numbers = CUDA.zeros(Int, 4)
@cuda threads=4 square!(numbers)
println(Array(numbers))

try
    square!(zeros(Int, 4))
catch problem
    println(sprint(showerror, problem))
end

triangle(n) = n == 0 ? 0 : n + triangle(n - 1)
triangle!(numbers) = (numbers[1] = triangle(numbers[2]); nothing)
try
    @cuda triangle!(numbers)
catch problem
    println(sprint(showerror, problem))
end
