# Counts the solutions of a sudoku, with set operations for the candidates.
row(i) = (i - 1) ÷ 9
column(i) = (i - 1) % 9
box(i) = row(i) ÷ 3 * 3 + column(i) ÷ 3
const peers = [findall(j -> row(i) == row(j) || column(i) == column(j) || box(i) == box(j), 1:81) for i in 1:81]

function solutions(grid)
    i = findfirst(iszero, grid)
    isnothing(i) && return 1
    total = 0
    for digit in setdiff(1:9, grid[peers[i]])
        grid[i] = digit
        total += solutions(grid)
    end
    grid[i] = 0
    return total
end

puzzle = "810000000003600000070090200050007000000045700000100030001000068008500010090000400"
println(solutions([c - '0' for c in puzzle]))
