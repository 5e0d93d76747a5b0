# Edit distance between strings, character by character.
function distance(a, b)
    previous = collect(0:length(b))
    for (i, x) in enumerate(a)
        current = [i]
        for (j, y) in enumerate(b)
            push!(current, min(previous[j+1] + 1, current[j] + 1, previous[j] + (x != y)))
        end
        previous = current
    end
    return previous[end]
end

word(seed) = join(Char('a' + (seed * i * i + i) % 7) for i in 1:60)
println(sum(distance(word(i), word(j)) for i in 1:40 for j in 1:40))
