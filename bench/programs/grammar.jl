# Parser combinators: closures that give a value and a position, or nothing.
letter(test) = (text, at) -> at <= length(text) && test(text[at]) ? (text[at], at + 1) : nothing
either(a, b) = (text, at) -> something(a(text, at), Some(b(text, at)))

sequence(combine, parsers...) = function (text, at)
    values = []
    for parser in parsers
        result = parser(text, at)
        result === nothing && return nothing
        value, at = result
        push!(values, value)
    end
    return combine(values...), at
end

digit = sequence(c -> c - '0', letter(isdigit))
sign = letter(in("+*"))
term(text, at) = either(digit, bracket)(text, at)
bracket = sequence(letter(==('(')), term, sign, term, letter(==(')'))) do _, a, op, b, _
    (op == '+' ? a + b : a * b) % 101
end

source(depth) = depth == 0 ? "7" : "($(source(depth - 1))$(isodd(depth) ? '+' : '*')$(source(depth - 1)))"
text = collect(source(12))
println(sum(term(text, 1)[1] for _ in 1:60))
