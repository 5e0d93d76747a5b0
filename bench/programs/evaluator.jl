# A tree-walking evaluator, over nodes with untyped fields.
struct Sum
    left
    right
end
struct Product
    left
    right
end

value(n::Number, scope) = n
value(name::Symbol, scope) = scope[name]
value(e::Sum, scope) = value(e.left, scope) + value(e.right, scope)
value(e::Product, scope) = value(e.left, scope) * value(e.right, scope) % 1009

function build(depth, seed)
    depth == 0 && return seed % 3 == 0 ? :x : seed % 10
    left, right = build(depth - 1, 2seed), build(depth - 1, 2seed + 1)
    return seed % 2 == 0 ? Sum(left, right) : Product(left, right)
end

tree = build(12, 1)
println(sum(value(tree, Dict{Symbol,Any}(:x => x)) for x in 1:800))
