# Sets, and the set operations, which on anything else give a vector in order of appearance.

abstract type AbstractSet{T} end

struct Set{T} <: AbstractSet{T}
    dict::Dict{T,Nothing}
    Set{T}() where {T} = new{T}(Dict{T,Nothing}())
end
function Set{T}(items) where {T}
    s = Set{T}()
    # A long vector may have few elements that differ.
    items isa Vector && sizehint!(s, min(length(items), 64))
    return union!(s, items)
end
Set() = Set{Any}()
Set(items) = IteratorEltype(items) isa HasEltype ? Set{eltype(items)}(items) : Set(collect(items))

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
sizehint!(s::Set, n::Integer) = (sizehint!(s.dict, n); s)
empty(s::AbstractSet, ::Type{T}=eltype(s)) where {T} = Set{T}()
copy(s::AbstractSet) = union!(empty(s), s)
copy!(to::AbstractSet, from::AbstractSet) = to === from ? to : union!(empty!(to), from)

function in!(x, s::AbstractSet)
    before = length(s)
    return length(push!(s, x)) == before
end

filter(f, s::AbstractSet) = union!(empty(s), Iterators.filter(f, s))
filter!(f, s::AbstractSet) = foldl(delete!, [x for x in s if !f(x)]; init=s)

_as_set(items) = items isa Union{AbstractSet,AbstractRange} ? items : Set(items)

# An empty collection of the first operand's kind that can hold the elements of all of them.
function _room_for_elements(items, others...)
    T = promote_type(map(_element_type, (items, others...))...)
    return items isa AbstractSet ? empty(items, T) : T[]
end

union!(s::AbstractSet, items) = foldl(push!, items; init=s)
union!(v::AbstractVector, items) = unique!(append!(v, items))
union!(s, a, b, others...) = _fold_in(union!, s, (a, b, others...))
union(items, others...) = union!(_room_for_elements(items, others...), items, others...)

function _keep!(s, wanted::Bool, others)
    foreach(other -> (set = _as_set(other); filter!(x -> (x in set) == wanted, s)), others)
    return s isa AbstractSet ? s : unique!(s)
end
_added!(s, items) = s isa AbstractSet ? union!(s, items) : append!(s, items)
intersect!(s, others...) = _keep!(s, true, others)
function intersect(items, others...)
    return intersect!(_added!(_room_for_elements(items, others...), items), others...)
end
setdiff!(s, others...) = _keep!(s, false, others)
setdiff(items, others...) = setdiff!(_added!(_room_for_elements(items), items), others...)
symdiff(a, b) = union(setdiff(a, b), setdiff(b, a))
symdiff(a, b, c, others...) = symdiff(symdiff(a, b), c, others...)
function symdiff!(s::AbstractSet, items)
    return foldl((s, x) -> x in s ? delete!(s, x) : push!(s, x), Set(items); init=s)
end

issubset(a, b) = all(in(_as_set(b)), a)
isdisjoint(a, b) = !any(in(_as_set(b)), a)
issetequal(a, b) = a ⊆ b && b ⊆ a
const ∪ = union
const ∩ = intersect
const ⊆ = issubset
⊇(a, b) = b ⊆ a
⊈(a, b) = !(a ⊆ b)
⊉(a, b) = !(b ⊆ a)
⊊(a, b) = a ⊆ b && b ⊈ a
⊋(a, b) = b ⊊ a
==(a::AbstractSet, b::AbstractSet) = length(a) == length(b) && a ⊆ b
<(a::AbstractSet, b::AbstractSet) = a ⊊ b
