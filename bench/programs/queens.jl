# Backtracking, with a generator for the test.
function solutions(columns, n)
    length(columns) == n && return 1
    row, total = length(columns) + 1, 0
    for column in 1:n
        if !any(c == column || abs(c - column) == row - r for (r, c) in enumerate(columns))
            push!(columns, column)
            total += solutions(columns, n)
            pop!(columns)
        end
    end
    return total
end
println(solutions(Int[], 11))
