# Drops sand on the middle of a table, and topples the piles until all are steady.
function topple(side, grains)
    grid = [zeros(Int, side) for _ in 1:side]
    middle = (side + 1) ÷ 2
    grid[middle][middle] = grains
    sweeps, changed = 0, true
    while changed
        sweeps += 1
        changed = false
        for i in 2:side-1, j in 2:side-1
            grid[i][j] < 4 && continue
            share = grid[i][j] ÷ 4
            grid[i][j] %= 4
            grid[i-1][j] += share
            grid[i+1][j] += share
            grid[i][j-1] += share
            grid[i][j+1] += share
            changed = true
        end
    end
    return sweeps
end
println(topple(91, 20_000))
