# The game of life on a set of cells, a maze search, and a sudoku on nested vectors.

const Cell = Tuple{Int,Int}
neighbours((x, y)) = ((x + dx, y + dy) for dx in -1:1 for dy in -1:1 if (dx, dy) != (0, 0))

function generation(alive::Set{Cell})
    tally = Dict{Cell,Int}()
    for cell in alive, other in neighbours(cell)
        tally[other] = get(tally, other, 0) + 1
    end
    Set(cell for (cell, n) in tally if n == 3 || (n == 2 && cell ∈ alive))
end

function draw(alive)
    (left, right), (top, bottom) = extrema(first, alive), extrema(last, alive)
    println("at ", (left, top))
    for y in top:bottom
        println(join((x, y) in alive ? '#' : '.' for x in left:right))
    end
end

world = Set([(2, 1), (3, 2), (1, 3), (2, 3), (3, 3)])
for _ in 1:9
    global world = generation(world)
end
draw(world)

maze = collect.(["S.#.....", ".##.###.", "....#...", "#.###.#.", "......#E"])
locate(mark) = only((r, c) for (r, row) in pairs(maze) for (c, x) in pairs(row) if x == mark)

function solve(maze, start, goal)
    came_from = Dict(start => start)
    frontier = [start]
    while !isempty(frontier) && !haskey(came_from, goal)
        here = popfirst!(frontier)
        for move in ((0, 1), (1, 0), (0, -1), (-1, 0))
            r, c = there = here .+ move
            checkbounds(Bool, maze, r) && 1 ≤ c ≤ length(maze[r]) && maze[r][c] != '#' || continue
            get!(came_from, there) do
                push!(frontier, there)
                here
            end
        end
    end
    solved, steps = deepcopy(maze), 1
    while (goal = came_from[goal]) != start
        solved[goal[1]][goal[2]] = '*'
        steps += 1
    end
    return steps, String.(solved)
end
steps, picture = solve(maze, locate('S'), locate('E'))
println(steps, " steps")
println.(picture)

function fits(grid, r, c, digit)
    rows, columns = (3 * fld(r - 1, 3)) .+ (1:3), (3 * fld(c - 1, 3)) .+ (1:3)
    digit ∉ grid[r] && all(row -> row[c] != digit, grid) && !any(grid[i][j] == digit for i in rows, j in columns)
end

function sudoku!(grid)
    r = findfirst(row -> 0 in row, grid)
    r === nothing && return true
    c = findfirst(iszero, grid[r])
    for digit in 1:9
        fits(grid, r, c, digit) || continue
        grid[r][c] = digit
        sudoku!(grid) && return true
    end
    grid[r][c] = 0
    false
end
puzzle = "530070000600195000098000060800060003400803001700020006060000280000419005000080079"
grid = [parse.(Int, collect(puzzle[i:i+8])) for i in 1:9:81]
println(sudoku!(grid), " ", grid[1], " ", all(==(45), sum.(grid)))

# prints: at (3, 4)
# prints: #.#
# prints: .##
# prints: .#.
# prints: 15 steps
# prints: S.#*****
# prints: *##*###*
# prints: ****#..*
# prints: #.###.#*
# prints: ......#E
# prints: true [5, 3, 4, 6, 7, 8, 9, 1, 2] true
