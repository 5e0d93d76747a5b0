# Conway's game of life on a torus, as a vector of rows.
function neighbours(grid, row, column)
    n = length(grid)
    count = 0
    for dr in -1:1, dc in -1:1
        (dr, dc) == (0, 0) && continue
        count += grid[mod1(row + dr, n)][mod1(column + dc, n)]
    end
    return count
end

lives(alive, count) = count == 3 || alive && count == 2
next(grid) = [[lives(grid[r][c], neighbours(grid, r, c)) for c in eachindex(grid)] for r in eachindex(grid)]

grid = [[(r * r * c + 17c * c + r) % 97 < 40 for c in 1:100] for r in 1:100]
for _ in 1:200
    global grid = next(grid)
end
println(sum(count, grid))
