# Units, a trie, events, polynomials and a table.
abstract type Unit end
struct Meter <: Unit end; struct Second <: Unit end
struct Quantity{U<:Unit,T<:Real}; value::T; end
Quantity{U}(x::T) where {U,T} = Quantity{U,T}(x)
Base.:*(x::Real, ::U) where {U<:Unit} = Quantity{U}(x)
Base.:+(a::Quantity{U}, b::Quantity{U}) where U = Quantity{U}(a.value + b.value)
symbol(::Type{Meter}) = "m"; symbol(::Type{Second}) = "s"
Base.show(io::IO, q::Quantity{U}) where U = print(io, q.value, symbol(U))
const m, s = Meter(), Second()
println(2m + 0.5m, " ", [1m, 2m], " ", [1m, 2s], " ", try 1m + 1s catch e; e isa MethodError end, " ", sum([1m, 2m]))
struct Trie; children::Dict{Char,Trie}; terminal::Ref{Bool}; end
Trie() = Trie(Dict(), false)
Base.push!(t::Trie, w) = (foldl((n, c) -> get!(Trie, n.children, c), w; init=t).terminal[] = true; t)
words(t, prefix="") = vcat(t.terminal[] ? [prefix] : String[], (words(t.children[c], prefix * c) for c in sort!(collect(keys(t.children))))...)
println(words(push!(Trie(), "tea", "ten", "to", "inn")))
function merge_intervals(rs)
    out = eltype(rs)[]
    for r in sort(rs; by=first)
        !isempty(out) && first(r) <= last(out[end]) + 1 ? (out[end] = first(out[end]):max(last(r), last(out[end]))) : push!(out, r)
    end
    out
end
println(merge_intervals([5:8, 1:3, 2:4, 10:12]), length.([1:3, 2:9]), issubset(2:3, 1:5), (1:5) ∩ (4:9), isdisjoint(1:2, 3:4))
const handlers = Dict{Symbol,Vector{Function}}()
on(f, ev) = push!(get!(Vector{Function}, handlers, ev), f)
emit(ev, args...; kw...) = [f(args...; kw...) for f in get(handlers, ev, ())]
on(:click) do x, y; x + y end
on((x, y; scale=2) -> scale * x * y, :click)
println(emit(:click, 2, 3.0))
function configure(; kwargs...)
    for (k, v) in kwargs; print(k, "=", repr(v), " "); end
    println(length(kwargs), haskey(kwargs, :a), get(kwargs, :z, 0), kwargs[:a], collect(kwargs), isempty(kwargs), NamedTuple(kwargs), Dict(kwargs)[:a])
end
configure(a=1, b="x")
Base.@kwdef mutable struct Cfg; host::String = "localhost"; port::UInt16 = 80; flags::Vector{Symbol} = []; end
cfg = Cfg(port=8080)
for (k, v) in [:host => "x", :port => 1]; setproperty!(cfg, k, v); end
println(cfg, [f => getfield(cfg, f) for f in fieldnames(Cfg)])
struct Poly{T}; c::Vector{T}; end
Base.:+(a::Poly, b::Poly) = Poly([get(a.c, i, 0) + get(b.c, i, 0) for i in 1:max(length(a.c), length(b.c))])
function Base.:*(a::Poly{S}, b::Poly{T}) where {S,T}
    c = zeros(promote_type(S, T), length(a.c) + length(b.c) - 1)
    for (i, x) in pairs(a.c), (j, y) in pairs(b.c); c[i+j-1] += x * y; end
    Poly(c)
end
Base.one(::Poly{T}) where T = Poly([one(T)])
Base.copy(p::Poly) = Poly(copy(p.c))
Base.:^(p::Poly, n::Integer) = Base.power_by_squaring(p, n)
println(Poly([1, 1])^4, Poly([1, 1]) * Poly([0.5]) + Poly([1]))
mutable struct Rng; s::UInt64; end
function next!(r::Rng); r.s ⊻= r.s << 13; r.s ⊻= r.s >> 7; r.s ⊻= r.s << 17; r.s end
function shuffle!(r, v); for i in length(v):-1:2; j = next!(r) % i + 1; v[i], v[j] = v[j], v[i]; end; v end
r = Rng(42); deck = [string(v, c) for c in "♠♥" for v in ['A'; 2:4]]
println(shuffle!(r, deck), (next!(r) >> 11) * 2.0^-53, " ", next!(r) / typemax(UInt64), " ", Int(next!(r) % 100))
let t = 0.0, q = [(1.5, :a), (0.5, :b)]
    while !isempty(q) && t < 3
        t, who = popat!(q, argmin(q)); print(who, "@", t, " ")
        insert!(q, searchsortedfirst(q, (t + 1.25, who)), (t + 1.25, who))
    end
    println()
end
csv = "name,age\nAnn,31\nBob,4"
header, rows... = split.(split(csv, '\n'), ',')
table = [NamedTuple{Tuple(Symbol.(header))}((String(r[1]), parse(Int, r[2]))) for r in rows]
println(table, maximum(r -> r.age, table)); display(table)
widths = [maximum(length ∘ string, col) for col in zip(header, rows...)]
foreach(r -> println(join(rpad.(r, widths), " | ")), [[header]; rows])
println(join('-' .^ widths, "-+-"))

# prints: 2.5m Quantity{Meter, Int64}[1m, 2m] Quantity{U, Int64} where U<:Unit[1m, 2s] true 3m
# prints: ["inn", "tea", "ten", "to"]
# prints: UnitRange{Int64}[1:8, 10:12][3, 8]true4:5true
# prints: [5.0, 12.0]
# prints: a=1 b="x" 2true01Pair{Symbol, Any}[:a => 1, :b => "x"]false(a = 1, b = "x")1
# prints: Cfg("x", 0x0001, Symbol[])Pair{Symbol}[:host => "x", :port => 0x0001, :flags => Symbol[]]
# prints: Poly{Int64}([1, 4, 6, 4, 1])Poly{Float64}([1.5, 0.5])
# prints: ["3♥", "A♥", "2♥", "4♥", "2♠", "A♠", "4♠", "3♠"]0.5759423652017532 0.6465367545977966 57
# prints: b@0.5 a@1.5 b@1.75 a@2.75 b@3.0 
# prints: [(name = "Ann", age = 31), (name = "Bob", age = 4)]31
# prints: 2-element Vector{@NamedTuple{name::String, age::Int64}}:
# prints:  (name = "Ann", age = 31)
# prints:  (name = "Bob", age = 4)
# prints: name | age
# prints: Ann  | 31 
# prints: Bob  | 4  
# prints: -----+----
