# Text from a Markov chain on pairs of words, retrained again and again on its own output.
const state = Ref(42)
pick(list) = list[(state[] = state[] * 48271 % 2147483647) % length(list) + 1]

function train(words)
    followers = Dict{String,Vector{String}}()
    for i in 1:length(words)-2
        push!(get!(followers, words[i] * " " * words[i+1], String[]), words[i+2])
    end
    return followers
end

function generate(followers, vocabulary, count)
    words = [pick(vocabulary), pick(vocabulary)]
    while length(words) < count
        key = words[end-1] * " " * words[end]
        push!(words, pick(get(followers, key, vocabulary)))
    end
    return join(words, " ")
end

function main()
    syllables = ["ba", "ko", "mi", "stra", "then", "u", "lor", "quin"]
    vocabulary = [a * b for a in syllables for b in syllables]
    text = join([pick(vocabulary) for _ in 1:30000], " ")
    contexts = 0
    for _ in 1:40
        followers = train(split(text))
        contexts += length(followers)
        text = generate(followers, vocabulary, 30000)
    end
    println(contexts, " ", length(text), " ", text[end-11:end])
end

main()
