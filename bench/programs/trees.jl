mutable struct Node
    left::Union{Node,Nothing}
    right::Union{Node,Nothing}
end

grow(depth) = depth == 0 ? Node(nothing, nothing) : Node(grow(depth - 1), grow(depth - 1))
size_of(node) = node.left === nothing ? 1 : 1 + size_of(node.left) + size_of(node.right)

function main(deepest)
    total = size_of(grow(deepest + 1))
    lasting = grow(deepest)
    for depth in 4:4:deepest, _ in 1:2^(deepest-depth+4)
        total += size_of(grow(depth))
    end
    println(total + size_of(lasting))
    println(stderr, "longest pause: ", Base.gc_num().max_pause)
end
main(16)
