# Sorting, which is always stable, and searching in sorted vectors.

struct _Algorithm end
const InsertionSort = _new(_Algorithm)
const MergeSort = _new(_Algorithm)
const QuickSort = _new(_Algorithm)

struct _Order{L,B}
    lt::L
    by::B
    rev::Bool
end
@inline function (order::_Order)(a, b)
    return order.rev ? order.lt(order.by(b), order.by(a)) : order.lt(order.by(a), order.by(b))
end

struct Ordering
    rev::Bool
end
const Forward = _new(Ordering, false)
const Reverse = _new(Ordering, true)

function _order(; lt=isless, by=identity, rev=false, order=Forward)
    return _Order(lt, by, (rev === true) != order.rev)
end

sort!(v::AbstractVector; alg=nothing, options...) = _sort!(v, _order(; options...))
sort(v::AbstractVector; options...) = sort!(_mutable_copy(v); options...)

function _sort!(v, order)
    if order.lt === isless && order.by === identity
        v isa Union{Vector{Int},Vector{Float64}} && return _sort_by!(v, v, order.rev)
        v isa Vector{Char} && return map!(code -> _cast(Char, code), v, _sort!(map(_c_key, v), order))
    end
    is_direct = order.by === identity && (length(v) <= 8 || !_c_can_sort(eltype(v), order))
    return is_direct ? _merge_sort!(v, order) : copyto!(v, v[_sorted_indices(v, order)])
end

# Each key is computed once.
function _sorted_indices(v, order)
    indices = collect(eachindex(v))
    length(v) < 2 && return indices
    keys = order.by === identity ? v : map(order.by, v)
    _c_can_sort(eltype(keys), order) && return _sort_by!(indices, keys, order.rev)
    return _merge_sort!(indices, _Order(order.lt, Fix1(getindex, keys), order.rev))
end

@inline function _c_can_sort(::Type{K}, order) where {K}
    order.lt === isless && _is_concrete(K) || return false
    K <: Tuple && return fieldcount(K) <= 4 && all(T -> _c_can_sort(T, order), fieldtypes(K))
    return K <: Union{_Machine,Char,String,_Span}
end

_c_key(x::AbstractString) = _span(x)
_c_key(x) = x isa _Float ? Float64(x) : x isa UInt64 ? signed(x) + typemin(Int) : _cast(Int, x)

# Sorts numbers by themselves, or else indices by their keys. Sorting by each part of a tuple in
# turn, from the last, gives the order of the whole, since each sort is stable.
function _sort_by!(v, keys::AbstractVector{K}, rev::Bool) where {K}
    K <: Tuple && return isempty(fieldtypes(K)) ? v :
        _sort_by!(_sort_by!(v, map(tail, keys), rev), map(first, keys), rev)
    ordered = v === keys ? v : [_c_key(keys[i]) for i in v]
    _native(:sort, Nothing, v, ordered, K <: _Float, K <: AbstractString, rev)
    return v
end

function _insertion_sort!(v, before, low::Int, high::Int)
    for i in low+1:high
        x = v[i]
        j = i
        while j > low
            y = v[j-1]
            before(x, y) || break
            v[j] = y
            j -= 1
        end
        v[j] = x
    end
end

function _merge_sort!(v, before)
    _merge_sort!(v, before, length(v) <= 8 ? v : similar(v, (length(v) + 1) >> 1), 1, length(v))
    return v
end
function _merge_sort!(v, before, scratch, low::Int, high::Int)
    high - low < 8 && return _insertion_sort!(v, before, low, high)
    middle = (low + high) >> 1
    _merge_sort!(v, before, scratch, low, middle)
    _merge_sort!(v, before, scratch, middle + 1, high)
    before(v[middle+1], v[middle]) || return nothing

    count = middle - low + 1
    copyto!(scratch, 1, v, low, count)
    left, right, to = 1, middle + 1, low
    x, y = scratch[left], v[right]
    while true
        if before(y, x)
            v[to] = y
            to += 1
            right == high && break
            y = v[right += 1]
        else
            v[to] = x
            to += 1
            left == count && return nothing
            x = scratch[left += 1]
        end
    end
    copyto!(v, to, scratch, left, count - left + 1)
    return nothing
end

sortperm(v::AbstractVector; alg=nothing, options...) = _sorted_indices(v, _order(; options...))
function sortperm!(to::AbstractVector{<:Integer}, v::AbstractVector; options...)
    length(to) == length(v) || throw(ArgumentError("the two vectors must have the same length"))
    return copyto!(to, sortperm(v; options...))
end

function partialsort!(v::AbstractVector, k::Union{Integer,OrdinalRange}; options...)
    return _storage(_sort!(v, _order(; options...)))[k]
end
partialsort(v::AbstractVector, k; options...) = partialsort!(collect(v), k; options...)
function partialsortperm(v::AbstractVector, k::Union{Integer,OrdinalRange}; options...)
    return collect(eltype(k), _sorted_indices(v, _order(; options...)))[k]
end

function issorted(items; options...)
    order = _order(; options...)
    previous = iterate(items)
    while previous !== nothing
        next = iterate(items, previous[2])
        next !== nothing && order(next[1], previous[1]) && return false
        previous = next
    end
    return true
end

# The number of leading elements for which `holds` is true. Of two middle elements, `lean` says which
# is tried: 1 for the first, and 2 for the second.
function _bisect(holds, v, lean::Int)
    low, high = 0, length(v)
    while low < high
        middle = (low + high + lean) >>> 1
        holds(v[middle]) ? (low = middle) : (high = middle - 1)
    end
    return low
end

function searchsortedfirst(v::AbstractVector, x; options...)
    order = _order(; options...)
    return _bisect(y -> order(y, x), v, 2) + 1
end

function searchsortedlast(v::AbstractVector, x; options...)
    order = _order(; options...)
    return _bisect(y -> !order(x, y), v, 1)
end

function searchsorted(v::AbstractVector, x; options...)
    return searchsortedfirst(v, x; options...):searchsortedlast(v, x; options...)
end
function insorted(x, v::AbstractVector; options...)
    v isa AbstractRange && isempty(options) && return x in v
    i = searchsortedfirst(v, x; options...)
    return i <= length(v) && !_order(; options...)(x, v[i])
end
