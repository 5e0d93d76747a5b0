# Recursion that copies: permutations by concatenation, and a quicksort by filtering.
function permutations(items)
    length(items) <= 1 && return [items]
    return [vcat(x, rest) for x in items for rest in permutations(filter(!=(x), items))]
end

function quicksort(v)
    length(v) <= 1 && return v
    pivot, rest = v[1], v[2:end]
    return [quicksort(filter(x -> x < pivot, rest)); pivot; quicksort(filter(x -> x >= pivot, rest))]
end

scores = map(p -> foldl((a, x) -> (a * 31 + x) % 1_000_003, p), permutations(collect(1:9)))
println(quicksort(scores)[1000])
