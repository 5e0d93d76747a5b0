# A leftist heap of immutable nodes, which gives the roofs in order of height.
struct Heap
    height::Int
    rank::Int
    left::Union{Heap,Nothing}
    right::Union{Heap,Nothing}
end
rank(heap) = heap === nothing ? 0 : heap.rank

meld(::Nothing, b) = b
function meld(a::Heap, b)
    b === nothing && return a
    b.height < a.height && return meld(b, a)
    left, right = a.left, meld(a.right, b)
    rank(left) < rank(right) && ((left, right) = (right, left))
    return Heap(a.height, rank(right) + 1, left, right)
end

function main()
    heap, seed, total = nothing, 1, 0
    for i in 1:300_000
        seed = seed * 16807 % 2147483647
        heap = meld(heap, Heap(seed % 1000 + i, 1, nothing, nothing))
        if i > 2000
            total += heap.height - i
            heap = meld(heap.left, heap.right)
        end
    end
    println(total)
end
main()
