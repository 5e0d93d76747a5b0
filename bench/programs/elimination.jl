# Gaussian elimination with pivoting, on rows that are replaced whole.
function solve(rows)
    n = length(rows)
    for k in 1:n
        pivot = argmax(i -> abs(rows[i][k]), k:n)
        rows[k], rows[pivot] = rows[pivot], rows[k]
        rows[k] /= rows[k][k]
        for i in 1:n
            i == k || (rows[i] -= rows[i][k] * rows[k])
        end
    end
    return last.(rows)
end
println(round(Int, 1000 * sum(solve([[(i * j * j + i * i) % 101 + 100.0 * (i == j) for j in 1:251] for i in 1:250]))))
