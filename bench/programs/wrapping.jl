# Wraps and pads text, by concatenating strings.
function wrap(text, width)
    lines, line = String[], ""
    for word in split(text)
        if length(line) + length(word) >= width
            push!(lines, rpad(line, width, '.'))
            line = ""
        end
        line *= isempty(line) ? uppercasefirst(word) : " " * word
    end
    return join(push!(lines, line), "\n")
end

text = join((repeat("ab", i * i % 5 + 1) for i in 1:20_000), " ")
println(sum(length(wrap(text, width)) for width in 20:70))
