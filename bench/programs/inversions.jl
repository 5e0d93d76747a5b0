# Counts the pairs that are out of order, with a Fenwick tree.
struct Fenwick
    sums::Vector{Int}
end

function add!(tree::Fenwick, i)
    while i <= length(tree.sums)
        tree.sums[i] += 1
        i += i & -i
    end
end

function below(tree::Fenwick, i)
    total = 0
    while i > 0
        total += tree.sums[i]
        i -= i & -i
    end
    return total
end

function inversions(count)
    tree, seed, total = Fenwick(zeros(Int, 50_000)), 7, 0
    for seen in 0:count-1
        seed = seed * 16807 % 2147483647
        total += seen - below(tree, seed % 50_000 + 1)
        add!(tree, seed % 50_000 + 1)
    end
    return total
end
println(inversions(1_000_000))
