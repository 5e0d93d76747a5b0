# Word counts, a cipher, wrapping, anagrams and edit distance.

text = """
It was a bright cold day, and the naïve keeper of the café counted words.
The words were few; the day was long. "Listen," said the keeper, "be silent, and enlist the words!"
"""

words = [lowercase(strip(w, [',', '.', ';', '"', '!'])) for w in split(text)]
counts = Dict{String,Int}()
for w in words
    counts[w] = get(counts, w, 0) + 1
end
for (word, n) in first(sort(collect(counts); by=((w, n),) -> (-n, w)), 5)
    println(rpad(word, 8), "█"^n, " ", n)
end
println("mean length ", round(sum(length, words) / length(words), digits=2), ", longest ", argmax(length, words))
println("not ASCII: ", filter(!isascii, words), " initials: ", String(unique(first.(words))))

shift(c::Char, k) = 'a' <= c <= 'z' ? 'a' + mod(c - 'a' + k, 26) : 'A' <= c <= 'Z' ? 'A' + mod(c - 'A' + k, 26) : c
caesar(s, k) = map(c -> shift(c, k), s)
secret = caesar("Hello, Wörld!", 13)
println(secret, " ", caesar(secret, -13) == "Hello, Wörld!")

function wrap(text; width=32)
    lines = [""]
    for word in eachsplit(text)
        if isempty(lines[end])
            lines[end] = word
        elseif textwidth(lines[end]) + 1 + textwidth(word) <= width
            lines[end] *= " " * word
        else
            push!(lines, word)
        end
    end
    return lines
end
for (n, line) in enumerate(wrap(text))
    println(string(n; pad=2), " |", rpad(line, 32), "|")
end

groups = Dict{Vector{Char},Set{String}}()
foreach(w -> push!(get!(Set{String}, groups, sort(collect(w))), w), words)
println([sort!(collect(g)) for g in values(groups) if length(g) > 1])

function levenshtein(a, b)
    row = collect(0:length(b))
    for (i, x) in enumerate(a)
        diagonal, row[1] = row[1], i
        for (j, y) in enumerate(b)
            diagonal, row[j+1] = row[j+1], min(row[j+1] + 1, row[j] + 1, diagonal + (x != y))
        end
    end
    last(row)
end
@show levenshtein("kitten", "sitting") levenshtein("café", "cafe")

function run_lengths(s)
    io = IOBuffer()
    i = 1
    while i <= length(s)
        j = i
        while j < length(s) && s[j+1] == s[i]
            j += 1
        end
        j > i && print(io, j - i + 1)
        write(io, s[i])
        i = j + 1
    end
    String(take!(io))
end
println(run_lengths("aaabccdddd"))
ispalindrome(s) = (t = filter(isletter, lowercase(s)); t == reverse(t))
println(ispalindrome.(["Never odd or even", "nope"]))
println(titlecase(replace("snake_case_name", "_" => " ")), "; ", join(uppercasefirst.(split("camel case name"))))

# prints: the     ██████ 6
# prints: words   ███ 3
# prints: and     ██ 2
# prints: day     ██ 2
# prints: keeper  ██ 2
# prints: mean length 3.91, longest counted
# prints: not ASCII: ["naïve", "café"] initials: iwabcdtnkoflse
# prints: Uryyb, Jöeyq! true
# prints: 01 |It was a bright cold day, and   |
# prints: 02 |the naïve keeper of the café    |
# prints: 03 |counted words. The words were   |
# prints: 04 |few; the day was long. "Listen,"|
# prints: 05 |said the keeper, "be silent, and|
# prints: 06 |enlist the words!"              |
# prints: [["enlist", "listen", "silent"]]
# prints: levenshtein("kitten", "sitting") = 3
# prints: levenshtein("café", "cafe") = 1
# prints: 3ab2c4d
# prints: Bool[1, 0]
# prints: Snake Case Name; CamelCaseName
