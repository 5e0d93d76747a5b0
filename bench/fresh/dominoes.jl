# The number of ways to tile a board with dominoes, modulo a prime, counted cell by cell.
const PRIME = 1_000_000_007

function tilings(rows, columns)
    states = 1 << columns
    ways, next = zeros(Int, states), zeros(Int, states)
    ways[1] = 1
    for _ in 1:rows, column in 0:columns-1
        fill!(next, 0)
        here = 1 << column
        for mask in 0:states-1
            w = ways[mask+1]
            w == 0 && continue
            flipped = xor(mask, here) + 1
            next[flipped] = (next[flipped] + w) % PRIME
            if column < columns - 1 && mask & (3 * here) == 0
                beside = mask + 2 * here + 1
                next[beside] = (next[beside] + w) % PRIME
            end
        end
        ways, next = next, ways
    end
    return ways[1]
end

println(tilings(8, 8), " ", tilings(100, 14))
