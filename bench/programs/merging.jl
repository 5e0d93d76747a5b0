# Merge sort of a linked list of immutable cells.
struct Cell
    head::Int
    tail::Union{Cell,Nothing}
end
turned(list, onto=nothing) = list === nothing ? onto : turned(list.tail, Cell(list.head, onto))

function merged(a, b)
    done = nothing
    while a !== nothing && b !== nothing
        b.head < a.head && ((a, b) = (b, a))
        done, a = Cell(a.head, done), a.tail
    end
    return turned(done, something(a, b))
end

function sorted(numbers)
    length(numbers) == 1 && return Cell(numbers[1], nothing)
    return merged(sorted(numbers[1:end÷2]), sorted(numbers[end÷2+1:end]))
end
println(sum(sorted([i * k % 4999 for i in 1:4000]).tail.head for k in 1000:1100))
