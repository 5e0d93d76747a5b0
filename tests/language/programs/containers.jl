# Users' own containers, through the iteration, indexing and hashing protocols.

struct Ring{T} <: AbstractVector{T}
    data::Vector{T}
    start::Base.RefValue{Int}
end
Ring(data) = Ring(collect(data), Ref(0))
Base.size(r::Ring) = size(r.data)
Base.getindex(r::Ring, i::Int) = r.data[mod1(i + r.start[], length(r))]
Base.setindex!(r::Ring, x, i::Int) = r.data[mod1(i + r.start[], length(r))] = x

ring = Ring(1:5)
ring.start[] = 2
ring[1] = 30
println(ring, " ", sum(ring), " ", ring[2:3], " ", reverse(ring), " ", ring .+ 1, " ", 4 in ring, " ", findmax(ring))
println(sort!(ring).data, " ", map(string, ring), " ", ring == [1, 2, 4, 5, 30])

struct Fibonacci end
Base.iterate(::Fibonacci, (a, b)=(0, 1)) = a, (b, a + b)
Base.IteratorSize(::Type{Fibonacci}) = Base.IsInfinite()
Base.eltype(::Type{Fibonacci}) = Int
println(collect(Iterators.take(Fibonacci(), 10)))
println(sum(Iterators.filter(iseven, Iterators.takewhile(<(4_000_000), Fibonacci()))))
println([c => n for (c, n) in zip("abc", Iterators.drop(Fibonacci(), 5))])

mutable struct Tree{K,V}
    key::K
    value::V
    left::Union{Tree{K,V},Nothing}
    right::Union{Tree{K,V},Nothing}
    Tree(key::K, value::V) where {K,V} = new{K,V}(key, value, nothing, nothing)
end
insert(::Nothing, key, value) = Tree(key, value)
function insert(t::Tree, key, value)
    side = key < t.key ? :left : :right
    key == t.key ? (t.value = value) : setfield!(t, side, insert(getfield(t, side), key, value))
    t
end
height(t) = t === nothing ? 0 : 1 + max(height(t.left), height(t.right))
Base.length(t::Tree) = 1 + sum(length, filter(!isnothing, [t.left, t.right]); init=0)
function Base.iterate(t::Tree, (node, stack)=(t, typeof(t)[]))
    while node !== nothing
        push!(stack, node)
        node = node.left
    end
    isempty(stack) && return nothing
    top = pop!(stack)
    (top.key => top.value), (top.right, stack)
end
tree = foldl((t, w) -> insert(t, w, length(w)), ["pear", "fig", "quince", "apple", "kiwi", "fig"]; init=nothing)
println(collect(tree), " ", height(tree), " ", maximum(last, tree), " ", first(tree))
println(tree.left.left)

mutable struct Link
    value::Int
    next::Link
    Link(value) = (link = new(value); link.next = link)
end
a, b = Link(1), Link(2)
a.next, b.next = b, a
println(a, " ", deepcopy(a).next.next.value)

struct Fraction <: Real
    n::Int
    d::Int
    function Fraction(n, d=1)
        d == 0 && throw(DivideError())
        g = gcd(n, d) * sign(d)
        new(n ÷ g, d ÷ g)
    end
end
Base.show(io::IO, f::Fraction) = print(io, f.n, f.d == 1 ? "" : "/$(f.d)")
Base.promote_rule(::Type{Fraction}, ::Type{<:Integer}) = Fraction
Base.:+(a::Fraction, b::Fraction) = Fraction(a.n * b.d + b.n * a.d, a.d * b.d)
Base.:*(a::Fraction, b::Fraction) = Fraction(a.n * b.n, a.d * b.d)
Base.:<(a::Fraction, b::Fraction) = a.n * b.d < b.n * a.d
Base.hash(f::Fraction, h::UInt) = hash((f.n, f.d), h)
Base.Float64(f::Fraction) = f.n / f.d
halves = [Fraction(1, 2), Fraction(2, 4), Fraction(-1, -3), 2]
println(halves, " ", sum(halves), " ", sort(halves), " ", length(Set(halves)), " ", maximum(halves), " ", Float64(halves[1]^3 + 1))

struct Version
    parts::Vector{Int}
end
Version(text::AbstractString) = Version(parse.(Int, split(text, '.')))
Base.:(==)(a::Version, b::Version) = a.parts == b.parts
Base.hash(v::Version, h::UInt) = hash(v.parts, hash(:Version, h))
Base.isless(a::Version, b::Version) = isless(a.parts, b.parts)
Base.print(io::IO, v::Version) = join(io, v.parts, '.')
versions = Version.(["1.10", "1.2.3", "1.2", "1.10"])
println(join(sort(unique(versions)), " < "), " ", versions[1] >= versions[2], " ", repr(versions[3]))

# prints: [30, 4, 5, 1, 2] 42 [4, 5] [2, 1, 5, 4, 30] [31, 5, 6, 2, 3] true (30, 1)
# prints: [5, 30, 1, 2, 4] ["1", "2", "4", "5", "30"] true
# prints: [0, 1, 1, 2, 3, 5, 8, 13, 21, 34]
# prints: 4613732
# prints: ['a' => 5, 'b' => 8, 'c' => 13]
# prints: Any["apple" => 5, "fig" => 3, "kiwi" => 4, "pear" => 4, "quince" => 6] 3 6 "apple" => 5
# prints: Tree{String, Int64}("apple", 5, nothing, nothing)
# prints: Link(1, Link(2, Link(#= circular reference @-2 =#))) 1
# prints: Fraction[1/2, 1/2, 1/3, 2] 10/3 Fraction[1/3, 1/2, 1/2, 2] 3 2 1.125
# prints: 1.2 < 1.2.3 < 1.10 true Version([1, 2])
