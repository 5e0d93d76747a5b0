# What works on anything that can be iterated: traits, generators, collecting and searching.

abstract type IteratorSize end
struct HasLength <: IteratorSize end
struct HasShape{N} <: IteratorSize end
struct SizeUnknown <: IteratorSize end
struct IsInfinite <: IteratorSize end
IteratorSize(x) = IteratorSize(typeof(x))
function IteratorSize(::Type{T}) where {T}
    T <: AbstractArray && return HasShape{1}()
    return T <: Union{_Single,Ref} ? HasShape{0}() : T === Any ? SizeUnknown() : HasLength()
end

abstract type IteratorEltype end
struct HasEltype <: IteratorEltype end
struct EltypeUnknown <: IteratorEltype end
IteratorEltype(x) = IteratorEltype(typeof(x))
IteratorEltype(::Type{T}) where {T} = T === Any ? EltypeUnknown() : HasEltype()

haslength(items) = IteratorSize(items) isa Union{HasLength,HasShape}
eltype(::Type) = Any
eltype(x) = eltype(typeof(x))
values(items) = items
pairs(items) = Generator(pair -> pair[1] => pair[2], zip(keys(items), values(items)))
pairs(items::Union{AbstractVector,Tuple}) = Pairs(items, keys(items))

struct Generator{I,F}
    f::F
    iter::I
end
@inline Generator(f, iter) = _new(Generator{typeof(iter),_callee_type(f)}, f, iter)
_unchanged(iter) = Generator(identity, iter)

@inline function iterate(g::Generator, state...)
    next = iterate(g.iter, state...)
    return next === nothing ? nothing : (g.f(next[1]), next[2])
end
length(g::Generator) = length(g.iter)
size(g::Generator) = size(g.iter)
axes(g::Generator) = axes(g.iter)
ndims(g::Generator) = ndims(g.iter)
keys(g::Generator) = keys(g.iter)
isempty(g::Generator) = isempty(g.iter)
IteratorSize(::Type{Generator{I,F}}) where {I,F} = IteratorSize(I)
IteratorEltype(::Type{<:Generator}) = EltypeUnknown()

# Never run. Its inferred type is that of any element, since inference cannot tell which returns.
@noinline function _any_element(items)
    for x in items
        _native(:random_bits, UInt64) === 0x0000000000000000 && return x
    end
    throw(nothing)
end
_any_result(f, items) = f(_any_element(items))

@inline function _element_type(items)
    items isa Generator && items.f isa Type && return items.f
    items isa Generator && return _inferred(_any_result, items.f, items.iter)
    return IteratorEltype(items) isa HasEltype ? eltype(items) : _inferred(_any_element, items)
end

@inline function collect(items)
    IteratorEltype(items) isa HasEltype && return collect(eltype(items), items)
    return _collect_as(_element_type(items), items)
end

function collect(::Type{T}, items) where {T}
    items isa Vector{T} && return copy(items)
    items isa Union{String,_Span} && T === Char && return _characters(items)
    size = IteratorSize(items)
    size isa IsInfinite && throw(ArgumentError("cannot collect an infinite iterator"))
    size isa HasShape{0} && _refuse_no_dimensions()
    size isa HasShape && !(size isa HasShape{1}) && _refuse_matrix()
    v = _vector(T, 0, size isa SizeUnknown ? 0 : max(Int64(length(items)), 0))
    return _push_all!(v, items)
end

# Gives the same elements with no shape, so that `collect` makes a vector of them.
_flat(items) = haslength(items) && !(IteratorSize(items) isa Union{HasLength,HasShape{1}}) ?
    Iterators.take(items, length(items)) : items

@inline function _push_all!(v::Array{T,1}, items) where {T}
    for x in (items isa Generator ? items.iter : items)
        _push!(v, _convert(T, items isa Generator ? items.f(x) : x))
    end
    return v
end

# The result's element type depends on the values alone. The inferred `T` only saves looking at
# them, and types an empty result.
@inline function _collect_as(::Type{T}, items) where {T}
    _is_concrete(T) && return collect(T, items)
    IteratorSize(items) isa HasShape{1} || return _narrowed(T, collect(Any, items))
    next = iterate(items)
    next === nothing && return _narrowed(T, Any[])
    return _widening!(_vector(typeof(next[1]), 0, Int64(length(items))), items, next[1], next[2])
end

# Elements mostly have the type of the first, and are then stored with no box.
function _widening!(v::Array{T,1}, items, x, state) where {T}
    _push!(v, x)
    while (next = iterate(items, state)) !== nothing
        y, state = next
        y isa T || return _widening!(collect(promote_typejoin(T, typeof(y)), v), items, y, state)
        _push!(v, y)
    end
    return v
end

function _narrowed(inferred, v::Vector{Any})
    isempty(v) && return Vector{foldl(promote_typejoin, _members(inferred); init=Union{})}()
    T = typeof(v[1])
    for x in v
        x isa T || (T = promote_typejoin(T, typeof(x)))
    end
    return T === Any ? v : collect(T, v)
end

@inline function promote_typejoin(::Type{A}, ::Type{B}) where {A,B}
    B <: A && return A
    A <: B && return B
    Nothing <: A || Nothing <: B || return _type_join(A, B)
    return Union{Nothing,typejoin(_without_nothing(_members(A)...),
        _without_nothing(_members(B)...))}
end

@inline map(f, items) = collect(Generator(f, items))
map(f, a, b, others...) = collect(Iterators.map(f, a, b, others...))
map(f, x::Number, others::Number...) = f(x, others...)
map(f, ::Union{AbstractDict,AbstractSet}) = error("map is not defined on dictionaries and sets")

filter(f) = Fix1(filter, f)

function foreach(f, items)
    for x in items
        f(x)
    end
end
foreach(f, a, b, others...) = foreach(splat(f), zip(a, b, others...))

isempty(items) = iterate(items) === nothing

@inline function first(items)
    items isa Union{AbstractArray,AbstractString} && return items[1]
    next = iterate(items)
    return next === nothing ? throw(ArgumentError("collection must be non-empty")) : next[1]
end
first(items, n::Integer) = collect(Iterators.take(items, n))
first(v::AbstractVector, n::Integer) = v[OneTo(min(_count(n), end))]

@inline last(items) = items[end]
last(g::Generator) = g.f(last(g.iter))
last(items, n::Integer) = reverse!(first(Iterators.reverse(items), n))
last(v::AbstractVector, n::Integer) = v[max(1, end - _count(n) + 1):end]

_count(n) = n >= 0 ? Int64(n) : throw(ArgumentError("number of elements must be non-negative"))

function only(items)
    next = iterate(items)
    next !== nothing && iterate(items, next[2]) === nothing && return next[1]
    throw(ArgumentError("collection must contain exactly 1 element"))
end

# Searching.

@inline function any(f, items)
    items isa Tuple && nfields(items) <= 8 && return _any_of(f, items...)
    for x in items
        f(x) && return true
    end
    return false
end
any(items) = any(identity, items)
_any_of(f) = false
@inline _any_of(f, x, others...) = f(x) ? true : _any_of(f, others...)

all(f, items) = !any(x -> f(x) ? false : true, items)
all(items) = all(identity, items)

# Two of these are equal just if their bits are, so C can search a vector of them.
_has_plain_equality(v) = v isa Union{Vector{Int64},Vector{Char},Vector{Symbol}}
_is_quick_to_search(v) = _has_plain_equality(v) && length(v) <= 64 # Beside building a Set.
# Reading the length here gives `explore` a switch point, which the native alone would lack.
_find_same(x, v) = _native(:vector_find, Int64, v, x, length(v))

@inline function in(x, items)
    _has_plain_equality(items) && x isa eltype(items) && return _find_same(x, items) != 0
    return any(y -> y == x, items)
end
in(items) = Fix2(in, items)
const ∈ = in
∉(x, items) = !(x in items)
∉(items) = Fix2(∉, items)
∋(items, x) = x in items
∋(x) = Fix2(∋, x)
∌(items, x) = !(x in items)
∌(x) = Fix2(∌, x)

function count(f, items; init=0)
    total = init
    for x in items
        f(x) && (total += true)
    end
    return total
end
function count(items; init=0)
    return items isa Union{Vector{Bool},BitVector} ? init + count(identity, items) % typeof(init + true) :
        count(identity, items; init)
end

function _find(f, items, indices)
    for i in indices
        f(items[i]) && return i
    end
    return nothing
end

# Julia asks the predicate about `false` and `true` once, and converts its answers.
function _find(f, v::BitVector, indices)
    answers = (convert(Bool, f(false)), convert(Bool, f(true)))
    return _find(bit -> answers[bit+1], v.bits, indices)
end

# A vector's keys are its indices, which a loop counts faster.
_keys(items) = items isa AbstractVector ? eachindex(items) : keys(items)

findfirst(f::Function, g::Generator) = findfirst(f ∘ g.f, g.iter)
findlast(f::Function, g::Generator) = findlast(f ∘ g.f, g.iter)
findall(f::Function, g::Generator) = findall(f ∘ g.f, g.iter)
function findfirst(f::Function, items)
    if _has_plain_equality(items) && f isa Fix2{<:Union{typeof(==),typeof(isequal)},eltype(items)}
        return (i = _find_same(f.x, items)) == 0 ? nothing : i
    end
    return _find(f, items, _keys(items))
end
findfirst(items) = findfirst(identity, items)
function findlast(f::Function, items)
    items isa AbstractString && return findprev(f, items, lastindex(items))
    return _find(f, items, Iterators.reverse(_keys(items)))
end
findlast(items) = findlast(identity, items)
function findnext(f::Function, items, start)
    return _find(f, start isa Integer ? items : _storage(items), Int64(start):last(_keys(items)))
end
findnext(items, start) = findnext(identity, items, start)
function findprev(f::Function, items, start)
    start isa Integer || return findprev(f, _storage(items), max(Int64(start), 0))
    return _find(f, items, Int64(start):-1:first(_keys(items)))
end
findprev(items, start) = findprev(identity, items, start)
findall(items) = findall(identity, items)
findall(f::Function, items) = eltype(_keys(items))[i for i in _keys(items) if f(items[i])]

function indexin(wanted, v::AbstractVector)
    places = Dict(v[i] => i for i in reverse(eachindex(v)))
    return Union{Nothing,Int}[get(places, x, nothing) for x in wanted]
end
