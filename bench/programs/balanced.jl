# An AVL tree, whose missing children are `nothing`.
mutable struct Node
    key::Int
    height::Int
    left::Union{Node,Nothing}
    right::Union{Node,Nothing}
end

height(node) = isnothing(node) ? 0 : node.height
measured!(node) = (node.height = 1 + max(height(node.left), height(node.right)); node)
lean(node) = height(node.right) - height(node.left)

function rotate_left!(node)
    top = node.right
    node.right = top.left
    top.left = measured!(node)
    return measured!(top)
end

function rotate_right!(node)
    top = node.left
    node.left = top.right
    top.right = measured!(node)
    return measured!(top)
end

add!(::Nothing, key) = Node(key, 1, nothing, nothing)
function add!(node::Node, key)
    if key < node.key
        node.left = add!(node.left, key)
    elseif key > node.key
        node.right = add!(node.right, key)
    end
    if lean(node) > 1
        lean(node.right) < 0 && (node.right = rotate_right!(node.right))
        return rotate_left!(node)
    elseif lean(node) < -1
        lean(node.left) > 0 && (node.left = rotate_left!(node.left))
        return rotate_right!(node)
    end
    return measured!(node)
end

root = foldl(add!, (i * 7919 % 20011 for i in 1:300_000); init=nothing)
println(root.key, " ", root.height)
