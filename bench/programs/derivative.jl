# Symbolic differentiation, on expressions that are nested vectors.
plus(a, b) = a == 0 ? b : b == 0 ? a : Any[:+, a, b]
times(a, b) = a == 0 || b == 0 ? 0 : a == 1 ? b : b == 1 ? a : Any[:*, a, b]

function derivative(e)
    e isa Vector || return e == :x ? 1 : 0
    op, a, b = e
    op == :+ && return plus(derivative(a), derivative(b))
    return plus(times(derivative(a), b), times(a, derivative(b)))
end
leaves(e) = e isa Vector ? leaves(e[2]) + leaves(e[3]) : 1

product = reduce(times, [plus(:x, i) for i in 1:9])
println(sum(leaves(foldl((e, _) -> derivative(e), 1:6; init=product)) for _ in 1:20))
