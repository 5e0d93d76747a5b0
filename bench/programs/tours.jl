# Counts the knight's tours of a small board that start in a corner.
const MOVES = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]

function tours(visited, side, x, y, left)
    left == 0 && return 1
    visited[(y-1)*side+x] = true
    count = 0
    for (dx, dy) in MOVES
        u, v = x + dx, y + dy
        if u in 1:side && v in 1:side && !visited[(v-1)*side+u]
            count += tours(visited, side, u, v, left - 1)
        end
    end
    visited[(y-1)*side+x] = false
    return count
end
println(tours(fill(false, 25), 5, 1, 1, 24))
