# Sets, and the set operations, which on anything else give a vector in order of appearance.

abstract type AbstractSet{T} end

struct Set{T} <: AbstractSet{T}
    dict::Dict{T,Nothing}
    Set{T}() where {T} = new{T}(Dict{T,Nothing}())
end
Set{T}(items) where {T} = union!(Set{T}(), items)
Set() = Set{Any}()
function Set(items)
    IteratorEltype(items) isa HasEltype && return Set{eltype(items)}(items)
    return Set(collect(_flat(items)))
end

eltype(::Type{<:AbstractSet{T}}) where {T} = T
length(s::Set) = length(s.dict)
@inline iterate(s::Set, state...) = iterate(keys(s.dict), state...)
in(x, s::Set) = haskey(s.dict, x)
push!(s::Set, x) = (s.dict[x] = nothing; s)
delete!(s::Set, x) = (delete!(s.dict, x); s)
pop!(s::Set) = pop!(s.dict).first
pop!(s::Set, x) = x in s ? pop!(s, x, nothing) : throw(KeyError(x))
pop!(s::Set, x, default) = (found = getkey(s.dict, x, default); delete!(s, x); found)
empty!(s::Set) = (empty!(s.dict); s)
sizehint!(s::Set, n::Integer; shrink::Bool=true) = (sizehint!(s.dict, n; shrink); s)
empty(s::AbstractSet, ::Type{T}=eltype(s)) where {T} = Set{T}()
copy(s::AbstractSet) = union!(empty(s), s)
copy!(to::AbstractSet, from::AbstractSet) = to === from ? to : union!(empty!(to), from)

function in!(x, s::AbstractSet)
    s isa Set || return x in s || (push!(s, x); false)
    before = length(s)
    return length(push!(s, _convert(eltype(s), x))) == before
end

_select!(s, f, items) = (foreach(x -> f(x) && push!(s, x), items); s)
filter(f, s::AbstractSet) = _select!(empty(s), f, s)
filter!(f, s::Union{Set,BitSet}) = foldl(delete!, collect(Iterators.filter(!f, s)); init=s)

const _Indexed = Union{AbstractSet,AbstractRange,AbstractDict} # For these `in` is fast.
const _Editable = Union{AbstractSet,AbstractVector}

# An empty collection of the first operand's kind that can hold the elements of all of them.
function _room_for_elements(items, others...)
    T = promote_type(map(eltype, (items, others...))...)
    return items isa AbstractSet ? empty(items, T) : T[]
end

function union!(s::AbstractSet, items)
    _expecting(() -> foreach(x -> push!(s, x), items), items, s isa Set ? s.dict : s)
    return s
end
union!(s::Set, other::Set) = (merge!(s.dict, other.dict); s)
union!(s::AbstractSet, others...) = _fold_in(union!, s, others)
function union!(v::AbstractVector, others...)
    seen = Set{eltype(v)}(unique!(v))
    foreach(other -> foreach(x -> x in seen || (push!(seen, x); push!(v, x)), other), others)
    return v
end
union(s::BitSet, others...) = union!(copy(s), others...)
union(items, others...) = union!(_room_for_elements(items, others...), items, others...)

function _keep!(s, wanted::Bool, others)
    for other in others
        # A range finds its elements with `==`, which differs from `isequal` only for floats.
        is_exact = other isa AbstractSet || other isa OrdinalRange && eltype(s) <: Union{Integer,Char}
        is_short = _is_quick_to_search(other) && eltype(s) === eltype(other)
        set = is_exact || is_short ? other : Set(other)
        filter!(x -> (x in set) == wanted, s)
    end
    return s isa AbstractSet ? s : unique!(s)
end

_added!(s, items) = s isa Vector{eltype(items)} ? append!(s, items) : union!(s, items)

intersect!(s::_Editable, others...) = _keep!(s, true, others)
function intersect(items, others...)
    result = _room_for_elements(items, others...)
    # A set's order does not matter, so it is enough to look up the elements of a shorter operand.
    if items isa AbstractSet && !isempty(others) && haslength(others[1]) &&
        2 * length(others[1]) < length(items)
        return intersect!(_select!(result, in(items), others[1]), tail(others)...)
    end
    (items, others...) isa Tuple{Set,Set} && return _select!(result, in(others[1]), items)
    if items isa AbstractVector && others isa Tuple{AbstractRange}
        return unique!(filter!(in(others[1]), _added!(result, items)))
    end
    return intersect!(_added!(result, items), others...)
end

setdiff!(v::AbstractVector, others...) = _keep!(v, false, others)
function setdiff!(s::AbstractSet, others...)
    return _fold_in((s, other) -> foldl(delete!, other; init=s), s, others)
end
function setdiff(items, others...)
    is_largest = items isa Set && all(x -> x isa Set && length(x) <= length(items), others)
    (items isa BitSet || is_largest) && return setdiff!(copy(items), others...)
    (items, others...) isa Tuple{Set,Set} && return filter(∉(others[1]), items)
    items isa AbstractSet && return _keep!(union!(empty(items), items), false, others)
    return setdiff!(_added!(_room_for_elements(items, others...), items), others...)
end

symdiff(items) = symdiff!(copy(items))
function symdiff(items, others...)
    result = _room_for_elements(items, others...)
    items isa AbstractSet && return _fold_in(symdiff!, union!(result, items), others)
    return symdiff!(result, items, others...)
end
_toggle!(s, x) = x in s ? delete!(s, x) : push!(s, x)
function symdiff!(s::AbstractSet, others...)
    toggle_all!(s, other) = foldl(_toggle!, s isa BitSet ? other : _distinct(other); init=s)
    return _fold_in(toggle_all!, s, others)
end
function symdiff!(v::AbstractVector, others...)
    parts = map(Set, others)
    kept = symdiff!(Set{eltype(v)}(v), parts...)
    return filter!(in(kept), union!(v, map(part -> filter(in(kept), part), parts)...))
end

# The threshold is Julia's, and it shows: a set compares with `isequal`, and a vector with `==`.
function _for_lookups(items)
    return !(items isa _Indexed) && haslength(items) && length(items) > 70 ? Set(items) : items
end

function issubset(a, b)
    a isa AbstractSet && haslength(b) && length(a) > length(b) && return false
    return all(in(_for_lookups(b)), a)
end
function issubset(a::OrdinalRange{<:Real}, b::OrdinalRange{<:Real})
    return all(in(b), first(a, 2)) && all(in(b), last(a, 1))
end
function isdisjoint(a, b)
    a isa _Indexed && (!(b isa _Indexed) || length(b) < length(a)) && return !any(in(a), b)
    b isa _Indexed && return !any(in(b), a)
    few, many = haslength(a) && haslength(b) && length(a) < length(b) ? (a, b) : (b, a)
    return !any(in(_for_lookups(many)), few)
end
_distinct(items) = items isa AbstractSet ? items : Set(items)
issetequal(a, b) = _distinct(a) == _distinct(b)
const ∪ = union
const ∩ = intersect
const ⊆ = issubset
⊇(a, b) = b ⊆ a
⊈(a, b) = !(a ⊆ b)
⊉(a, b) = !(b ⊆ a)
⊊(a, b) = (x = _distinct(a); y = _distinct(b); length(x) < length(y) && x ⊆ y)
⊋(a, b) = b ⊊ a
issubset(b) = Fix2(issubset, b)
isdisjoint(b) = Fix2(isdisjoint, b)
issetequal(b) = Fix2(issetequal, b)
⊇(b) = Fix2(⊇, b)
⊈(b) = Fix2(⊈, b)
⊉(b) = Fix2(⊉, b)
⊊(b) = Fix2(⊊, b)
⊋(b) = Fix2(⊋, b)
==(a::AbstractSet, b::AbstractSet) = length(a) == length(b) && a ⊆ b
<(a::AbstractSet, b::AbstractSet) = a ⊊ b
