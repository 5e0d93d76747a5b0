# Breadth-first search of a maze, with tuples as keys and a vector as the queue.
is_wall(x, y) = (x * x + 3x + 2x * y + y + y * y) % 7 == 0

function main(size)
    distance = Dict((1, 1) => 0)
    queue = [(1, 1)]
    while !isempty(queue)
        x, y = popfirst!(queue)
        for (dx, dy) in ((1, 0), (-1, 0), (0, 1), (0, -1))
            next = (x + dx, y + dy)
            if all(c -> 1 <= c <= size, next) && !is_wall(next...) && !haskey(distance, next)
                distance[next] = distance[(x, y)] + 1
                push!(queue, next)
            end
        end
    end
    println(length(distance), " ", maximum(values(distance)))
end
main(700)
