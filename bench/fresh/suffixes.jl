# The longest repeat and the number of distinct substrings of a text, from its sorted suffixes.
function suffixarray(text)
    n = length(text)
    rank = [Int(c) for c in text]
    order = collect(1:n)
    width = 1
    while true
        key = [rank[i] * (n + 256) + (i + width <= n ? rank[i+width] : 0) for i in 1:n]
        sort!(order, by = i -> key[i])
        rank[order[1]] = 1
        for k in 2:n
            rank[order[k]] = rank[order[k-1]] + (key[order[k]] != key[order[k-1]])
        end
        rank[order[n]] == n && return order
        width *= 2
    end
end

function shared(text, i, j)
    k = 0
    while max(i, j) + k <= lastindex(text) && text[i+k] == text[j+k]
        k += 1
    end
    return k
end

function main(n)
    seed, letters = 77, Char[]
    for _ in 1:n
        seed = seed * 48271 % 2147483647
        push!(letters, "aaabbc"[seed % 6 + 1])
    end
    text = join(letters)
    order = suffixarray(text)
    common = [shared(text, order[k-1], order[k]) for k in 2:n]
    println(maximum(common), " ", n * (n + 1) ÷ 2 - sum(common))
end

main(110000)
