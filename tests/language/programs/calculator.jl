# A tokenizer, a recursive-descent parser, an evaluator and a symbolic derivative.

abstract type Node end
struct Num <: Node
    value::Float64
end
struct Var <: Node
    name::Symbol
end
struct Binary{op} <: Node
    left::Node
    right::Node
end

function tokenize(text::AbstractString)
    tokens = Union{Float64,Symbol,Char}[]
    i = firstindex(text)
    while i <= lastindex(text)
        c = text[i]
        if isspace(c)
            i = nextind(text, i)
        elseif isdigit(c) || isletter(c)
            test = isdigit(c) ? (x -> isdigit(x) || x == '.') : isletter
            stop = something(findnext(!test, text, i), ncodeunits(text) + 1)
            word = text[i:prevind(text, stop)]
            push!(tokens, isdigit(c) ? parse(Float64, word) : Symbol(word))
            i = stop
        elseif c in "+-*/^()"
            push!(tokens, c)
            i += 1
        else
            error("unexpected character '$c' at $i")
        end
    end
    tokens
end

const PRECEDENCE = Dict('+' => 1, '-' => 1, '*' => 2, '/' => 2, '^' => 3)

function atom!(tokens)
    isempty(tokens) && error("unexpected end")
    token = popfirst!(tokens)
    token isa Float64 && return Num(token)
    token isa Symbol && return Var(token)
    token == '-' && return Binary{:-}(Num(0), expression!(tokens, 3))
    token == '(' || error("unexpected $(repr(token))")
    inner = expression!(tokens)
    !isempty(tokens) && popfirst!(tokens) == ')' || error("missing )")
    return inner
end

function expression!(tokens, level=1)
    left = atom!(tokens)
    while !isempty(tokens) && get(PRECEDENCE, first(tokens), 0) >= level
        op = popfirst!(tokens)
        right = expression!(tokens, PRECEDENCE[op] + (op != '^'))
        left = Binary{Symbol(op)}(left, right)
    end
    return left
end

const OPERATORS = Dict(:+ => +, :- => -, :* => *, :/ => /, :^ => ^)
evaluate(n::Num, _) = n.value
evaluate(v::Var, env) = env[v.name]
evaluate(b::Binary{op}, env) where {op} = OPERATORS[op](evaluate(b.left, env), evaluate(b.right, env))

Base.show(io::IO, n::Num) = print(io, isinteger(n.value) ? Int(n.value) : n.value)
Base.show(io::IO, v::Var) = print(io, v.name)
Base.show(io::IO, b::Binary{op}) where {op} = print(io, "(", b.left, " $op ", b.right, ")")

Base.:+(a::Node, b::Node) = a == Num(0) ? b : b == Num(0) ? a : Binary{:+}(a, b)
Base.:*(a::Node, b::Node) = Num(0) in (a, b) ? Num(0) : a == Num(1) ? b : b == Num(1) ? a : Binary{:*}(a, b)
derive(::Num, x) = Num(0)
derive(v::Var, x) = Num(v.name == x)
derive(b::Binary{:+}, x) = derive(b.left, x) + derive(b.right, x)
derive(b::Binary{:*}, x) = derive(b.left, x) * b.right + b.left * derive(b.right, x)
derive(b::Binary{:^}, x) = b.right * Binary{:^}(b.left, Num(b.right.value - 1)) * derive(b.left, x)

env = Dict(:x => 3.0, :θ => 0.5)
for text in ["1 + 2 * 3", "(1 + 2) * 3 - 4 / 8", "2 ^ 3 ^ 2", "-x ^ 2 + θ", "1 +", "(2", "3 % 4", "y * 2"]
    try
        tree = expression!(tokenize(text))
        println(rpad(text, 22), tree, " = ", evaluate(tree, env))
    catch err
        println(rpad(text, 22), err isa ErrorException ? err.msg : typeof(err))
    end
end
f = expression!(tokenize("x ^ 3 + 2.5 * x * x + θ"))
println(derive(f, :x), " at 3 is ", evaluate(derive(f, :x), env))
println(tokenize("a+1"), " ", typeof(f), " ", [f.right, Num(1)])

# prints: 1 + 2 * 3             (1 + (2 * 3)) = 7.0
# prints: (1 + 2) * 3 - 4 / 8   (((1 + 2) * 3) - (4 / 8)) = 8.5
# prints: 2 ^ 3 ^ 2             (2 ^ (3 ^ 2)) = 512.0
# prints: -x ^ 2 + θ            ((0 - (x ^ 2)) + θ) = -8.5
# prints: 1 +                   unexpected end
# prints: (2                    missing )
# prints: 3 % 4                 unexpected character '%' at 3
# prints: y * 2                 KeyError
# prints: ((3 * (x ^ 2)) + ((2.5 * x) + (2.5 * x))) at 3 is 42.0
# prints: Union{Char, Float64, Symbol}[:a, '+', 1.0] Binary{:+} Node[θ, 1]
