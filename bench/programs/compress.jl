# LZW compression, with growing strings as keys.
function compress(text)
    codes = Dict(string(Char(i)) => i for i in 0:127)
    output, word = Int[], ""
    for c in text
        longer = word * c
        if haskey(codes, longer)
            word = longer
        else
            push!(output, codes[word])
            codes[longer] = length(codes)
            word = string(c)
        end
    end
    return push!(output, codes[word])
end

text = join((i * i % 977 for i in 1:40_000), " ")
println(sum(sum(compress(text)) for _ in 1:15))
