# The mistakes that a perceptron makes while it learns from noisily labelled points.
struct Example
    features::Vector{Float64}
    label::Int
end

function generator(seed)
    return () -> (seed = seed * 48271 % 2147483647) / 2147483647 - 0.5
end

dot(a, b) = sum(x * y for (x, y) in zip(a, b))
classify(weights, features) = dot(weights, features) >= 0 ? 1 : -1

function train(examples, epochs)
    weights = zeros(length(examples[1].features))
    mistakes = 0
    for _ in 1:epochs, e in examples
        if classify(weights, e.features) != e.label
            weights .+= 0.1 * e.label .* e.features
            mistakes += 1
        end
    end
    return weights, mistakes
end

function main()
    noise = generator(123)
    truth = [noise() for _ in 1:20]
    examples = map(1:2000) do _
        features = [noise() for _ in 1:20]
        Example(features, dot(truth, features) + 0.4 * noise() >= 0 ? 1 : -1)
    end
    weights, mistakes = train(examples, 600)
    println(mistakes, " ", count(e -> classify(weights, e.features) == e.label, examples))
end

main()
