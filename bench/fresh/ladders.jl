# The longest of the shortest word ladders from several words, changing one letter at a time.
const LETTERS = "adeilnorst"

function makewords(count)
    seed, words = 11, String[]
    for _ in 1:count
        word = ""
        for _ in 1:5
            seed = seed * 48271 % 2147483647
            word *= LETTERS[seed % length(LETTERS) + 1]
        end
        push!(words, word)
    end
    return words
end

function explore(start, lexicon)
    steps = Dict(start => 0)
    queue = [start]
    longest = 0
    while !isempty(queue)
        word = popfirst!(queue)
        longest = steps[word]
        for i in 1:length(word)
            before, after = word[1:i-1], word[i+1:end]
            for letter in LETTERS
                candidate = before * letter * after
                if candidate in lexicon && !haskey(steps, candidate)
                    steps[candidate] = longest + 1
                    push!(queue, candidate)
                end
            end
        end
    end
    return length(steps), longest
end

words = makewords(8000)
lexicon = Set(words)
results = [explore(word, lexicon) for word in words[1:10]]
println(sum(first, results), " ", maximum(last, results))
