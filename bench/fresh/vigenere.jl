# How many Vigenere keys of known length can be recovered from letter frequencies.
const WEIGHT = [82, 15, 28, 43, 127, 22, 20, 61, 70, 2, 8, 40, 24,
                67, 75, 19, 1, 60, 63, 91, 28, 10, 24, 2, 20, 1]
const PASSAGE = "When the tide went out, the children ran down to the rocks to look for crabs. " *
                "Their mother sat on the sea wall and read a letter that had come in the morning. "

function encipher(text, key)
    out = IOBuffer()
    for (i, c) in enumerate(filter(isletter, lowercase(text)))
        shift = key[mod1(i, length(key))] - 'a'
        print(out, 'a' + (c - 'a' + shift) % 26)
    end
    return String(take!(out))
end

function crack(secret, period)
    key = Char[]
    for offset in 1:period
        counts = zeros(Int, 26)
        for i in offset:period:length(secret)
            counts[secret[i] - 'a' + 1] += 1
        end
        fits = [sum(WEIGHT[k+1] * counts[(k + s) % 26 + 1] for k in 0:25) for s in 0:25]
        push!(key, 'a' + argmax(fits) - 1)
    end
    return join(key)
end

function main(trials)
    text, seed, solved = repeat(PASSAGE, 8), 3, 0
    for trial in 1:trials
        key = ""
        for _ in 1:3+trial%10
            seed = seed * 16807 % 2147483647
            key *= 'a' + seed % 26
        end
        solved += crack(encipher(text, key), length(key)) == key
    end
    println(solved, " of ", trials)
end

main(2000)
