# Dynamic programming over a table of rows, at the top level, with untyped globals.
items = [(i * 37 % 91 + 5, i * i % 113 + 1) for i in 1:400]
capacity = 10_000
best = [zeros(Int, capacity + 1) for _ in 0:length(items)]
for (i, (weight, worth)) in enumerate(items), room in 0:capacity
    without = best[i][room+1]
    best[i+1][room+1] = weight > room ? without : max(without, best[i][room+1-weight] + worth)
end
println(best[end][end])
