# Folds, sums and extremes.

# Sums and products of small integers are taken in 64 bits.
_widened(x) = x isa _SignedBits ? _cast(Int64, x) : x isa _UnsignedBits ? _cast(UInt64, x) : x
add_sum(a, b) = a + b
add_sum(a::_SignedBits, b::_SignedBits) = _widened(a) + _widened(b)
add_sum(a::_UnsignedBits, b::_UnsignedBits) = _widened(a) + _widened(b)
mul_prod(a, b) = a * b
mul_prod(a::_SignedBits, b::_SignedBits) = _widened(a) * _widened(b)
mul_prod(a::_UnsignedBits, b::_UnsignedBits) = _widened(a) * _widened(b)

# The reduction of one element.
@inline function _alone(op, x)
    (op === (+) || op === add_sum) && x isa Bool && return Int64(x)
    (op === (*) || op === mul_prod) && x isa Char && return string(x)
    return op === add_sum || op === mul_prod ? _widened(x) : x
end

# The reduction of none, which Julia defines only where it can be sure of the type.
function _neutral(f, op, items)
    items isa Generator && f === identity && return _neutral(items.f, op, items.iter)
    items isa Iterators.Filter && return _neutral(f, op, items.itr)
    T = items isa Iterators.Flatten ? Union{} : eltype(items)
    items isa Tuple{} && f === identity && op === mul_prod && return 1
    keeps_type = f === identity || f === abs || f === abs2
    if keeps_type && T !== Union{} && IteratorEltype(items) isa HasEltype
        op === max && f !== identity && return zero(T)
        (op === (+) || op === add_sum) && return _alone(op, zero(T))
        (op === (*) || op === mul_prod) && return T === Char ? "" : _alone(op, one(T))
        (op === (&) || op === (|)) && T === Bool && return op === (&)
        op === vcat && T <: Vector && return T()
    end
    throw(ArgumentError("reducing over an empty collection is not allowed; supply `init`"))
end

@inline mapfoldl(f, op, items; init=_absent) = _fold(f, op, items, init)
@inline foldl(op, items; init=_absent) = _fold(identity, op, items, init)
mapfoldr(f, op, items; init=_absent) = _fold(f, (a, b) -> op(b, a), Iterators.reverse(items), init)
foldr(op, items; init=_absent) = mapfoldr(identity, op, items; init)

function _fold(f, op, items, init)
    result = init
    for x in items
        result = op(result, f(x))
    end
    return result
end
function _fold(f, op, items, ::_Absent)
    next = iterate(items)
    next === nothing && return _neutral(f, op, items)
    result = _alone(op, f(next[1]))
    while true
        next = iterate(items, next[2])
        next === nothing && return result
        result = op(result, f(next[1]))
    end
end

_fold_tuple(f, op, result) = result
@inline _fold_tuple(f, op, result, x, others...) = _fold_tuple(f, op, op(result, f(x)), others...)

# Folds further arguments in. Unrolling a long splat would specialise once for each length.
@inline function _fold_in(op, result, others::Tuple)
    nfields(others) > 16 && return _fold(identity, op, others, result)
    return _fold_tuple(identity, op, result, others...)
end

@inline function _reduce(f, op, items, init)
    if init isa _Absent
        if items isa AbstractVector
            isempty(items) && return _neutral(f, op, items)
            return _pairwise(f, op, items, 1, length(items))
        end
        if items isa Tuple && 1 <= nfields(items) <= 16
            return _fold_tuple(f, op, _alone(op, f(items[1])), tail(items)...)
        end
    end
    return _fold(f, op, items, init)
end

# Halving keeps the rounding error of a float sum small, and is the order that Julia uses.
function _pairwise(f, op, v, low::Int, high::Int)
    if high - low >= 1024
        middle = low + (high - low) >> 1
        return op(_pairwise(f, op, v, low, middle), _pairwise(f, op, v, middle + 1, high))
    end
    if v isa Vector{Float64} && f === identity && (op === add_sum || op === (+)) && high - low > 8
        return _native(:sum_floats, Float64, v, low, high)
    end
    return _in_order(f, op, v, low, high)
end

@inline function _in_order(f, op, v, low::Int, high::Int)
    result = _alone(op, f(v[low]))
    for i in low+1:high
        result = op(result, f(v[i]))
    end
    return result
end

@inline mapreduce(f, op, items; init=_absent) = _reduce(f, op, items, init)
function mapreduce(f, op, a, b, others...; init=_absent)
    return _reduce(identity, op, map(f, a, b, others...), init)
end
@inline function reduce(op, items; init=_absent)
    return items isa Number && init isa _Absent ? items : _reduce(identity, op, items, init)
end
function reduce(::typeof(vcat), parts::AbstractVector{<:AbstractVector}; init=_absent)
    init isa _Absent && !isempty(parts) || return _fold(identity, vcat, parts, init)
    T = _is_concrete(eltype(parts)) ? eltype(eltype(parts)) : mapfoldl(eltype, promote_type, parts)
    return foldl(append!, parts; init=T[])
end

@inline sum(f, items; init=_absent) = _reduce(f, add_sum, items, init)
@inline function sum(items; init=_absent)
    if items isa Union{OrdinalRange{<:Integer},StepRangeLen}
        return init isa _Absent ? _range_sum(items) : init + _range_sum(items)
    end
    return _reduce(identity, add_sum, items, init)
end
@inline prod(f, items; init=_absent) = _reduce(f, mul_prod, items, init)
@inline prod(items; init=_absent) = _reduce(identity, mul_prod, items, init)
@inline maximum(f, items; init=_absent) = _reduce(f, max, items, init)
@inline maximum(items; init=_absent) = _reduce(identity, max, _ends(items), init)
@inline minimum(f, items; init=_absent) = _reduce(f, min, items, init)
@inline minimum(items; init=_absent) = _reduce(identity, min, _ends(items), init)

# Of an ordered collection, only the ends can be extremes.
function _ends(items)
    items isa Union{AbstractRange,BitSet} || return items
    return isempty(items) ? eltype(items)[] : [first(items), last(items)]
end

_triangle(n) = iseven(n) ? (n >> 1) * (n + 1) : n * ((n + 1) >> 1)

function _range_sum(r)
    n = length(r)
    r isa StepRangeLen{<:AbstractFloat} || return n * first(r) + _triangle(n - 1) * step(r)
    ahead, behind = _triangle(n - r.offset), _triangle(r.offset - 1)
    r.ref isa _Wide || return eltype(r)(n * r.ref + (ahead - behind) * r.step)
    strides = _times(r.step, ahead).hi - _times(r.step, behind).hi
    return eltype(r)(_narrow(_plus(_times(r.ref, n), strides)))
end

extrema(items; init=_absent) = extrema(identity, _ends(items); init)
function extrema(f, items; init=_absent)
    both(x) = (y = f(x); (y, y))
    return _fold(both, (a, b) -> (min(a[1], b[1]), max(a[2], b[2])), items, init)
end

# NaN counts as the greatest for a maximum and as the least for a minimum, so it is never hidden.
function _improves_minimum(best, x)
    x isa _Float && best isa _Float && best < x && return false
    return x isa AbstractFloat && isnan(x) ? !isnan(best) : best == best && isless(x, best)
end

_improves_maximum(best, x) = !(x isa _Float && best isa _Float && x < best) && isless(best, x)

function _best(improves, f, items)
    next = iterate(items)
    next === nothing && return _neutral(f, improves, items)
    best, chosen = f(next[1]), next[1]
    while (next = iterate(items, next[2])) !== nothing
        y = f(next[1])
        improves(best, y) && ((best, chosen) = (y, next[1]))
    end
    return (best, chosen)
end
function _best_index(improves, f, items)
    return _best(improves, items isa OneTo{Int} ? f : i -> f(items[i]), _keys(items))
end

findmax(items) = findmax(identity, items)
findmax(f, items) = _best_index(_improves_maximum, f, items)
findmin(items) = findmin(identity, items)
findmin(f, items) = _best_index(_improves_minimum, f, items)
findmax(f, g::Generator) = findmax(f, collect(g))
findmin(f, g::Generator) = findmin(f, collect(g))
argmax(items) = findmax(items)[2]
argmax(f, items) = _best(_improves_maximum, f, items)[2]
argmin(items) = findmin(items)[2]
argmin(f, items) = _best(_improves_minimum, f, items)[2]

accumulate(op, t::Tuple; init=_absent) = (accumulate(op, collect(t); init)...,)
function accumulate(op, items; init=_absent)
    IteratorSize(items) isa HasShape{0} && _refuse_no_dimensions()
    totals = Iterators.accumulate(op, items; init)
    items isa BitVector && _element_type(totals) === Bool && return BitVector(totals)
    items isa Vector{Any} && return collect(Any, totals)
    T = _element_type(totals)
    is_mixed = items isa AbstractVector && T isa Union && T <: Real && (eltype(items) isa Union || Bool <: T)
    return is_mixed ? collect(T, totals) : collect(totals)
end

function accumulate!(op, to, v::AbstractVector; init=_absent)
    isempty(v) && return to
    _same_length(to, v)
    return copyto!(to, Iterators.accumulate(op, v; init))
end
cumprod(items) = accumulate(mul_prod, items)
function cumsum!(to::AbstractVector, v::AbstractVector)
    return isempty(v) && eltype(to) <: Integer ? to : setindex!(to, cumsum(v), :)
end
function cumsum(items)
    items isa AbstractVector{<:AbstractFloat} && length(items) > 1 ||
        return accumulate(add_sum, items)
    sums = collect(items)
    _pairwise_sums!(sums, sums[1], 2, length(sums) - 1)
    return sums
end

# Replaces `count` elements with `before` plus their running total, and gives that total.
function _pairwise_sums!(v, before, start::Int, count::Int)
    if count >= 128
        half = count >> 1
        left = _pairwise_sums!(v, before, start, half)
        return left + _pairwise_sums!(v, before + left, start + half, count - half)
    end
    total = -zero(before)
    for i in start:start+count-1
        total += v[i]
        v[i] = before + total
    end
    return total
end
