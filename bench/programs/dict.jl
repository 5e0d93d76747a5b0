function main()
    counts, x = Dict{Int,Int}(), 1
    for _ in 1:3_000_000
        x = x * 16807 % 2147483647
        key = x % 100_000 * 7919
        counts[key] = get(counts, key, 0) + 1
    end
    words, tally = ["w$i" for i in 1:5000], Dict{String,Int}()
    for _ in 1:3_000_000
        x = x * 16807 % 2147483647
        word = words[x%5000+1]
        tally[word] = get(tally, word, 0) + 1
    end
    println(length(counts), " ", maximum(values(tally)))
end
main()
