# Trains a small neural network, with rows of weights, `zip` and broadcasting in place.
squash(x) = 1 / (1 + exp(-x))
dot(a, b) = sum(x * y for (x, y) in zip(a, b))

function train!(hidden, output, input, wanted)
    inner = [squash(dot(row, input)) for row in hidden]
    result = squash(dot(output, inner))
    slope = (wanted - result) * result * (1 - result)
    for (row, weight, x) in zip(hidden, output, inner)
        row .+= (slope * weight * x * (1 - x)) .* input
    end
    output .+= slope .* inner
    return (wanted - result)^2
end

hidden, output = [[sin(i * j) for j in 1:16] for i in 1:12], [cos(i) for i in 1:12]
samples = [([float(n >> k & 1) for k in 0:15], n % 2) for n in 1:257:65535]
println(round(Int, 100 * sum(train!(hidden, output, sample...) for _ in 1:200 for sample in samples)))
