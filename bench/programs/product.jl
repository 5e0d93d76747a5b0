# A matrix product on vectors of vectors, by comprehensions.
multiply(a, b) = [[sum(row[k] * b[k][j] for k in eachindex(row)) for j in eachindex(b[1])] for row in a]

n = 250
a = [[(i * j) % 7 / 4 for j in 1:n] for i in 1:n]
println(round(Int, sum(sum, multiply(a, a))))
