# Arguments, keywords, closures and dispatch.

greet(name, greeting="Hello"; punctuation='!', times=1) = repeat("$greeting, $name$punctuation", times)
println(greet("a"), greet("b", "Hi"; times=2), greet("c", punctuation=""))

everything(first, rest...; required, options...) = (first, rest, required, values(options), keys(options))
println(everything(1; required=2))
println(everything((1, 2)..., [3, 4]...; (required=5, x=6)..., :y => 7))
println(try everything(1) catch e; e end)
println(try greet("a"; colour=1) catch e; typeof(e) end)

chained(a, b=2a, c=a + b; d=c^2) = (a, b, c, d)
println(chained(1), chained(1, 1), chained(1; d=0))

half(x)::Int = x / 2
println(half(4), " ", try half(3) catch e; typeof(e) end)

function counter()
    n = 0
    return (() -> n += 1), () -> n
end
bump, read_count = counter()
bump(), bump()
println(read_count())

adders = [x -> x + i for i in 1:3]
println([f(10) for f in adders], " ", foldl(∘, adders)(0), " ", 1:3 .|> adders[1] |> sum)

kind(::Integer) = "integer"
kind(::Union{Float32,Float64}) = "float"
kind(::Bool) = "bool"
kind(::Vector{T}) where {T<:Number} = "numbers of $T"
kind(::AbstractVector) = "vector"
kind(::Type{T}) where {T} = "the type $T"
kind(::Tuple{Any,Any}) = "two"
kind(::NTuple{N,Int}) where {N} = "$N ints"
kind(::Tuple{Int,Int}) = "two ints"
kind(::Val{n}) where {n} = "value $n"
kind(_) = "other"
println(join(map(kind, Any[1, 0x01, true, 1f0, [1], ["a"], 1:2, Int, (1, "a"), (1, 2, 3), (1, 2), Val(:x), nothing]), ", "))

same(::T, ::T) where {T} = true
same(_, _) = false
println(same(1, 2), same(1, 2.0), same([1], [2]))

torn(::Int, _) = 1
torn(_, ::Int) = 2
println(torn(1, 'a'), torn('a', 1), try torn(1, 1) catch e; typeof(e) end)

struct Polynomial
    coefficients::Vector{Int}
end
(p::Polynomial)(x) = evalpoly(x, p.coefficients)
println(Polynomial([1, 0, 2])(3), " ", map(Polynomial([0, 1]), [4, 5]))

(a, b), c, rest... = (1, 2), 3, 4, 5
head, others... = [1, 2, 3]
(; x, y) = (y=1, x=2)
_, second = "hé"
println((a, b, c, rest, head, others, x, y, second))
println(try ((p, q, r) = (1, 2)) catch e; typeof(e) end)

"A documented function."
redefined() = 1
caller() = redefined()
print(caller())
redefined() = 2
println(caller())

endless(n) = endless(n + 1) + 1
println(try endless(1) catch e; e end)

# prints: Hello, a!Hi, b!Hi, b!Hello, c
# prints: (1, (), 2, NamedTuple(), ())
# prints: (1, (2, 3, 4), 5, (x = 6, y = 7), (:x, :y))
# prints: UndefKeywordError(:required)
# prints: MethodError
# prints: (1, 2, 3, 9)(1, 1, 2, 4)(1, 2, 3, 0)
# prints: 2 InexactError
# prints: 2
# prints: [11, 12, 13] 6 9
# prints: integer, integer, bool, float, numbers of Int64, vector, vector, the type Int64, two, 3 ints, two ints, value x, other
# prints: truefalsetrue
# prints: 12MethodError
# prints: 19 [4, 5]
# prints: (1, 2, 3, (4, 5), 1, [2, 3], 2, 1, 'é')
# prints: BoundsError
# prints: 12
# prints: StackOverflowError()
