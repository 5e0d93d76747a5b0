# Backtracking over glob patterns, by recursion on substrings.
function matches(pattern, text)
    isempty(pattern) && return isempty(text)
    first(pattern) == '*' &&
        return matches(pattern[2:end], text) || !isempty(text) && matches(pattern, text[2:end])
    return !isempty(text) && first(pattern) in ('?', first(text)) && matches(pattern[2:end], text[2:end])
end

names = ["src/part$(i % 97)/file$i.$(isodd(i) ? "c" : "jl")" for i in 1:20_000]
println([count(name -> matches(pattern, name), names) for pattern in ["*7*/*.c", "src/*/file1??.*", "*9*9*l"]])
