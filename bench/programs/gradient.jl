# Gradient descent, with derivatives from a graph that records each operation.
mutable struct Variable
    value
    slope
    back
end
Variable(value) = Variable(value, 0.0, () -> nothing)
const history = []

function recorded(value, a, by_a, b, by_b)
    result = Variable(value)
    result.back = () -> (a.slope += by_a * result.slope; b.slope += by_b * result.slope)
    return last(push!(history, result))
end
Base.:+(a::Variable, b::Variable) = recorded(a.value + b.value, a, 1, b, 1)
Base.:*(a::Variable, b::Variable) = recorded(a.value * b.value, a, b.value, b, a.value)

weight = Variable(0.0)
for _ in 1:5000
    loss = sum(x -> (miss = weight * Variable(x) + Variable(-3x); miss * miss), 0.02:0.02:1)
    loss.slope, weight.slope = 1.0, 0.0
    foreach(node -> node.back(), reverse(history))
    empty!(history)
    weight.value -= 1e-5 * weight.slope
end
println(round(Int, 1000 * weight.value))
