# Ranges. `stop` is always the last element, or one step before `start` if there is none.

abstract type AbstractRange{T} <: AbstractArray{T,1} end
abstract type OrdinalRange{T,S} <: AbstractRange{T} end
abstract type AbstractUnitRange{T} <: OrdinalRange{T,T} end

struct UnitRange{T} <: AbstractUnitRange{T}
    start::T
    stop::T
    @inline function UnitRange{T}(start, stop) where {T}
        return new{T}(start, stop >= start ? stop : start - one(start))
    end
end
UnitRange(start::T, stop::T) where {T<:Integer} = UnitRange{T}(start, stop)

struct OneTo{T} <: AbstractUnitRange{T}
    stop::T
    OneTo{T}(stop) where {T} = new{T}(max(zero(T), stop))
end
OneTo(stop::T) where {T<:Integer} = OneTo{T}(stop)

struct StepRange{T,S} <: OrdinalRange{T,S}
    start::T
    step::S
    stop::T
    @inline function StepRange{T,S}(start, step, stop) where {T,S}
        return new{T,S}(start, step, _last_step(start, step, stop))
    end
end
StepRange(start::T, step::S, stop::T) where {T,S} = StepRange{T,S}(start, step, stop)

@inline function _last_step(start, step, stop)
    step == 0 && throw(ArgumentError("step cannot be zero"))
    if step > 0
        stop < start && return oftype(start, start - one(step))
        step == 1 && return stop
        return oftype(start, stop - signed(unsigned(stop - start) % unsigned(step)))
    end
    stop > start && return oftype(start, start + one(step))
    step == -1 && return stop
    return oftype(start, stop + signed(unsigned(start - stop) % unsigned(-step)))
end

struct Colon <: Function end
const (:) = _new(Colon)

(::Colon)(start::T, stop::T) where {T<:Integer} = UnitRange{T}(start, stop)
(::Colon)(start::Char, stop::Char) = StepRange(start, 1, stop)
(::Colon)(start::Char, step::Integer, stop::Char) = StepRange(start, step, stop)
@inline function (::Colon)(start::Real, stop::Real)
    a, b = promote(start, stop)
    return a isa Integer ? UnitRange(a, b) : _float_range(float(a), one(float(a)), float(b))
end
@inline function (::Colon)(start::Real, step::Real, stop::Real)
    T = promote_typeof(start, step, stop)
    T <: Integer && return StepRange(T(start), step, T(stop))
    return _float_range(T(start), T(step), T(stop))
end

first(r::OrdinalRange) = r isa OneTo ? one(r.stop) : r.start
last(r::OrdinalRange) = r.stop
step(r::OrdinalRange) = r isa StepRange ? r.step : one(r.stop)
isempty(r::OrdinalRange) = step(r) > 0 ? last(r) < first(r) : first(r) < last(r)
size(r::AbstractRange) = (length(r),)
length(r::AbstractUnitRange) = r isa OneTo ? Int64(r.stop) : _distance(first(r), last(r)) + 1
length(r::StepRange) = isempty(r) ? 0 : div(_distance(r.start, r.stop), Int64(r.step)) + 1
_distance(a, b) = a isa Char ? b - a : _cast(Int64, b) - _cast(Int64, a)

# The offset may wrap, since the element that it leads to is in range.
_advance(x::T, offset) where {T} = T <: Integer ? x + offset % T : x + offset

@inline iterate(r::OrdinalRange) = isempty(r) ? nothing : (first(r), first(r))
@inline function iterate(r::OrdinalRange, previous)
    previous == last(r) && return nothing
    x = _advance(previous, step(r))
    return (x, x)
end

@inline function getindex(r::AbstractRange, i::Integer)
    1 <= i <= length(r) || throw(BoundsError(r, i))
    return _element(r, Int64(i) - 1)
end
_element(r::OrdinalRange, offset) = _advance(first(r), offset * step(r))

function getindex(r::AbstractRange, indices::OrdinalRange)
    checkbounds(r, indices)
    return _subrange(r, first(indices) - 1, indices)
end
function _subrange(r::OrdinalRange, offset, indices)
    start = _element(r, offset)
    stride = step(r) * step(indices)
    stop = _advance(start, (length(indices) - 1) * stride)
    r isa AbstractUnitRange && indices isa AbstractUnitRange && return (start:stop)
    return (start:stride:stop)
end

@inline function in(x::Union{Real,Char}, r::OrdinalRange)
    (x isa Char) == (first(r) isa Char) || return false
    inside = step(r) > 0 ? first(r) <= x <= last(r) : last(r) <= x <= first(r)
    return inside && (r isa AbstractUnitRange ? isinteger(x) : rem(x - first(r), step(r)) == 0)
end

reverse(r::OrdinalRange) = last(r):-signed(step(r)):first(r)
function sort(r::AbstractRange; options...)
    return !isempty(options) ? sort!(collect(r); options...) : step(r) > 0 ? r : reverse(r)
end
copy(r::AbstractRange) = r
unique(r::OrdinalRange) = r
function intersect(a::AbstractUnitRange, b::AbstractUnitRange)
    return max(first(a), first(b)):min(last(a), last(b))
end

# Float ranges. `0.1:0.1:0.3` should hold 0.3, so where the numbers are close to simple fractions
# the range counts in whole numerators and divides at the end.

struct TwicePrecision{T}
    hi::T
    lo::T
end

struct StepRangeLen{T,R,S,L} <: AbstractRange{T}
    start::TwicePrecision{Float64}
    step::TwicePrecision{Float64}
    denominator::Float64
    is_wide::Bool # Multiples of the step are not rounded.
    offset::Int
    stride::Int
    len::Int
end

function _stepped(::Type{T}, start, step, denominator, count) where {T}
    count >= 0 || throw(ArgumentError("length cannot be negative, got $count"))
    R = T === Float64 ? TwicePrecision{Float64} : Float64
    is_wide = step isa TwicePrecision
    return StepRangeLen{T,R,R,Int}(_twice(start), _twice(step), denominator, is_wide, 0, 1, count)
end
_twice(x) = x isa Real ? TwicePrecision(Float64(x), 0.0) : x

# Sums and products that keep what rounding loses.
function _wide_sum(a::TwicePrecision, b::TwicePrecision)
    sum = a.hi + b.hi
    part = sum - a.hi
    return TwicePrecision(sum, (a.hi - (sum - part)) + (b.hi - part) + (a.lo + b.lo))
end
function _wide_product(a::TwicePrecision, x::Float64)
    product = a.hi * x
    return TwicePrecision(product, fma(a.hi, x, -product) + a.lo * x)
end
function _wide_quotient(a::TwicePrecision, x::Float64)
    quotient = a.hi / x
    return TwicePrecision(quotient, (fma(-quotient, x, a.hi) + a.lo) / x)
end
_rounded(a::TwicePrecision) = a.hi + a.lo

length(r::StepRangeLen) = r.len
first(r::StepRangeLen) = _element(r, 0)
last(r::StepRangeLen) = _element(r, r.len - 1)
function step(r::StepRangeLen{T}) where {T}
    return T(_rounded(_wide_quotient(_wide_product(r.step, Float64(r.stride)), r.denominator)))
end
reverse(r::StepRangeLen) = r[end:-1:1]

function _element(r::StepRangeLen{T}, offset) where {T}
    steps = Float64(r.offset + offset * r.stride)
    r.is_wide || r.step.lo != 0 || return T((r.start.hi + steps * r.step.hi) / r.denominator)
    rough = TwicePrecision(steps * r.step.hi, steps * r.step.lo)
    numerator = _wide_sum(r.start, r.is_wide ? _wide_product(r.step, steps) : rough)
    return T(_rounded(_wide_quotient(numerator, r.denominator)))
end

function _subrange(r::R, offset, indices) where {R<:StepRangeLen}
    from, stride = r.offset + offset * r.stride, r.stride * step(indices)
    return R(r.start, r.step, r.denominator, r.is_wide, from, stride, length(indices))
end

function _with_numerators(r::R, start, step) where {R<:StepRangeLen}
    return R(start, step, r.denominator, true, r.offset, r.stride, r.len)
end

# The denominator of the simplest fraction that rounds to `x`, by continued fractions, or 0.
function _denominator(x::T) where {T}
    limit = T === Float64 ? 1 << 24 : 1 << 11
    numerator, denominator, last_numerator, last_denominator = 1, 0, 0, 1
    rest = x
    while abs(rest) <= limit
        whole = trunc(Int, rest)
        numerator, last_numerator = whole * numerator + last_numerator, numerator
        denominator, last_denominator = whole * denominator + last_denominator, denominator
        max(abs(numerator), abs(denominator)) <= limit || break
        T(numerator) / T(denominator) == x && return abs(denominator)
        rest = inv(rest - whole)
    end
    return 0
end

# A denominator that suits both numbers and leaves their numerators exact, or 0.
function _common_denominator(a::T, b::T) where {T}
    denominator = lcm(_denominator(a), _denominator(b))
    return max(abs(a), abs(b)) * denominator <= maxintfloat(T) ? denominator : 0
end

function _float_range(start::T, step::T, stop::T) where {T}
    step == 0 && throw(ArgumentError("range step cannot be zero"))
    steps = (stop - start) / step
    steps < 0 && return _range_from(start, step, 0)
    r = _range_from(start, step, round(Int, steps) + 1)
    # A stop that is no simple fraction leaves the whole range to plain arithmetic.
    _denominator(stop) == 0 && (r = _stepped(T, start, step, 1, length(r)))
    return (step > 0 ? last(r) > stop : last(r) < stop) ? r[1:end-1] : r
end

function _range_from(start::T, step::T, count) where {T<:AbstractFloat}
    denominator = _common_denominator(start, step)
    denominator == 0 && return _stepped(T, start, step, 1, count)
    return _stepped(T, round(start * denominator), round(step * denominator), denominator, count)
end
function _range_from(start, step, count)
    start isa AbstractFloat || step isa AbstractFloat || return start:step:start+step*(count-1)
    return _range_from(promote(start, step)..., count)
end

function _range_between(start::T, stop::T, count) where {T}
    count == 1 && start != stop && throw(ArgumentError("range: endpoints differ"))
    count < 2 && return _stepped(T, start, start - stop, 1, count)
    denominator = _common_denominator(start, stop)
    a, b = Float64(round(start * denominator)), Float64(round(stop * denominator))
    if denominator != 0 && max(abs(a), abs(b), denominator) * count <= maxintfloat()
        return _stepped(T, a * (count - 1), b - a, denominator * (count - 1), count)
    end
    span = _wide_sum(_twice(stop), _twice(-start))
    return _stepped(T, start, _wide_quotient(span, Float64(count - 1)), 1, count)
end

function range(; start=nothing, stop=nothing, length=nothing, step=nothing)
    return _range(start, step, stop, length)
end
range(start; stop=nothing, length=nothing, step=nothing) = _range(start, step, stop, length)
range(start, stop; length=nothing, step=nothing) = _range(start, step, stop, length)
range(start, stop, length::Integer) = _range(start, nothing, stop, length)

function _range(start, step, stop, count)
    if count === nothing && stop !== nothing
        return step === nothing ? (something(start, 1):stop) : (start:step:stop)
    elseif count !== nothing && stop === nothing
        from = something(start, 1)
        return step === nothing ? (from:from+(count-1)) : _range_from(from, step, count)
    elseif count !== nothing && start === nothing
        return _range(stop - something(step, 1) * (count - 1), step, nothing, count)
    elseif count !== nothing && step === nothing
        return _range_between(map(float, promote(start, stop))..., count)
    end
    throw(ArgumentError("a range needs exactly three of start, step, stop and length"))
end

struct LinRange{T,L} <: AbstractRange{T}
    start::T
    stop::T
    len::L
end
function LinRange(start::Real, stop::Real, count::Integer)
    return LinRange{_float_type(start, stop),Int}(start, stop, count)
end

length(r::LinRange) = r.len
step(r::LinRange) = (r.stop - r.start) / max(r.len - 1, 1)
reverse(r::LinRange) = typeof(r)(r.stop, r.start, r.len)
function _element(r::LinRange{T}, offset) where {T}
    part = offset / max(r.len - 1, 1)
    return T((1 - part) * r.start + part * r.stop)
end
function _subrange(r::LinRange, offset, indices)
    return typeof(r)(_element(r, offset), _element(r, last(indices) - 1), length(indices))
end

# Arithmetic that keeps a range a range.

-(r::OrdinalRange) = -first(r):-step(r):-last(r)
-(r::StepRangeLen) = r * -1
*(x::Real, r::AbstractRange) = r * x
*(r::OrdinalRange, x::Real) = _range_from(first(r) * x, step(r) * x, length(r))
/(r::OrdinalRange, x::Real) = _range_from(first(r) / x, step(r) / x, length(r))
*(r::StepRangeLen, x::Real) = _rescaled(_wide_product, r, Float64(x))
/(r::StepRangeLen, x::Real) = _rescaled(_wide_quotient, r, Float64(x))
_rescaled(by, r, x) = _with_numerators(r, by(r.start, x), by(r.step, x))

# With a dot Julia rounds each multiple of the new step, counted from the element nearest to zero.
_broadcasted(::typeof(*), r::StepRangeLen, x::Real) = _roughly(r * x)
_broadcasted(::typeof(*), x::Real, r::StepRangeLen) = _roughly(r * x)
_broadcasted(::typeof(/), r::StepRangeLen, x::Real) = _roughly(r / x)
function _roughly(r::R) where {R<:StepRangeLen}
    nearest = -r.start.hi / r.step.hi
    origin = isfinite(nearest) ? round(Int, clamp(nearest, 0, max(r.len - 1, 0))) : 0
    whole(a) = (q = _wide_quotient(a, r.denominator); _wide_sum(_twice(q.hi), _twice(q.lo)))
    start = whole(_wide_sum(r.start, _wide_product(r.step, Float64(origin))))
    return R(start, whole(r.step), 1.0, false, r.offset - origin, r.stride, r.len)
end

function _shifted(r::StepRangeLen, x)
    return _with_numerators(r, _wide_sum(r.start, _wide_product(_twice(x), r.denominator)), r.step)
end
-(a::OrdinalRange, b::OrdinalRange) = step(a) == step(b) ? collect(a) - b : a + -b
function +(a::OrdinalRange, b::OrdinalRange)
    return _range_from(first(a) + first(b), step(a) + step(b), _same_length(a, b))
end
