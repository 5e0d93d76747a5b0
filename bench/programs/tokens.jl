# Cuts a text into tokens, a character at a time.
struct Token
    kind::Symbol
    text::String
end

function tokenize(text)
    tokens, i = Token[], 1
    while i <= lastindex(text)
        start, c = i, text[i]
        i += 1
        isspace(c) && continue
        kind = isdigit(c) ? :number : isletter(c) ? :name : :sign
        while kind != :sign && i <= lastindex(text) && (isletter(text[i]) || isdigit(text[i]))
            i += 1
        end
        push!(tokens, Token(kind, text[start:i-1]))
    end
    return tokens
end

text = join("total$(i % 50) = (price + $(7i)) * count;\n" for i in 1:5000)
total = 0
for _ in 1:20, token in tokenize(text)
    global total += token.kind == :number ? parse(Int, token.text) : length(token.text)
end
println(total)
