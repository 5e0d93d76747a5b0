# What all numbers share: checked conversion, limits, signs, rounding and division.

const _RealOrChar = Union{Real,Char}

Bool(x::_RealOrChar) = _number(Bool, x)
Int8(x::_RealOrChar) = _number(Int8, x)
Int16(x::_RealOrChar) = _number(Int16, x)
Int32(x::_RealOrChar) = _number(Int32, x)
Int64(x::_RealOrChar) = x isa Int64 ? x : _number(Int64, x)
UInt8(x::_RealOrChar) = _number(UInt8, x)
UInt16(x::_RealOrChar) = _number(UInt16, x)
UInt32(x::_RealOrChar) = _number(UInt32, x)
UInt64(x::_RealOrChar) = _number(UInt64, x)
Float32(x::_RealOrChar) = _number(Float32, x)
Float64(x::_RealOrChar) = _number(Float64, x)
AbstractFloat(x::_RealOrChar) = x isa AbstractFloat ? x : Float64(x)
Integer(x::_RealOrChar) = x isa Integer ? x : Int64(x)
Signed(x::_RealOrChar) = x isa Signed ? x : x isa Unsigned ? signed(typeof(x))(x) : Int64(x)
Unsigned(x::_RealOrChar) = x isa Unsigned ? x : x isa Signed ? unsigned(typeof(x))(x) : UInt64(x)
Real(x::Real) = x
Number(x::Number) = x

@inline function _number(::Type{T}, x) where {T}
    x isa T && return x
    x isa _Machine && return T <: _Float ? _cast(T, x) : _exact(T, x)
    x isa Char && return T(codepoint(x))
    x isa Irrational && T <: _Float && return T(_irrational_value(x))
    throw(MethodError(T, (x,)))
end

@inline function _exact(::Type{T}, x::S) where {T,S}
    y = _cast(T, x)
    if T === Bool
        x == 0 || x == 1 || _throw_inexact(T, x)
    elseif S <: _Float
        _eq(_trunc(x), x) && _fits(T, x) || _throw_inexact(T, x)
    elseif S === Bool || (_type_size(S) < _type_size(T) && (S <: Unsigned || T <: Signed))
        return y
    elseif _type_size(S) > _type_size(T)
        _eq(_cast(S, y), x) && (S <: Signed || y >= zero(T)) || _throw_inexact(T, x)
    else
        (S <: Signed ? x >= zero(S) : y >= zero(T)) || _throw_inexact(T, x)
    end
    return y
end

# Whether a whole float is in the range of T. Both bounds are powers of two, so they are exact.
@inline function _fits(::Type{T}, x) where {T}
    y = _cast(Float64, x)
    return _cast(Float64, typemin(T)) <= y && y < _cast(Float64, typemax(T)) + 1.0
end

@noinline function _throw_inexact(::Type{T}, x) where {T}
    x isa Integer && T !== Bool || throw(InexactError(_type_name(T), T, x))
    throw(InexactError(sizeof(x) > sizeof(T) ? :trunc : :convert, T, x))
end

@inline function reinterpret(::Type{T}, x) where {T}
    _is_plain(T) && _is_plain(typeof(x)) && sizeof(T) == sizeof(x) && return _bitcast(T, x)
    message = "reinterpret needs two plain types of one size"
    isprimitivetype(T) && isprimitivetype(typeof(x)) && error(message)
    throw(ArgumentError(message))
end

zero(::Type{T}) where {T<:Number} = convert(T, 0)
zero(x::Number) = zero(typeof(x))
one(::Type{T}) where {T<:Number} = convert(T, 1)
one(x::Number) = one(typeof(x))
oneunit(x) = one(x)
iszero(x) = x == zero(x)
isone(x) = x == one(x)

@inline function typemax(::Type{T}) where {T<:_Machine}
    T <: _Float && return _cast(T, Inf)
    T <: Signed && return _cast(T, _shr(0x7fffffffffffffff, 64 - 8 * _type_size(T)))
    return T === Bool ? true : _cast(T, -1)
end
typemax(x::Real) = typemax(typeof(x))
@inline typemin(::Type{T}) where {T<:_Machine} = T <: _Float ? _neg(typemax(T)) : _not(typemax(T))
typemin(x::Real) = typemin(typeof(x))

float(x::Number) = AbstractFloat(x)
float(::Type{T}) where {T<:Number} = T <: AbstractFloat ? T : Float64
real(x::Real) = x
imag(x::Real) = zero(x)
conj(x::Real) = x
adjoint(x::Real) = x

@inline function widen(::Type{T}) where {T<:Union{Int8,Int16,Int32,UInt8,UInt16,UInt32,Float32}}
    T === Float32 && return Float64
    S = _type_size(T) == 1 ? Int16 : _type_size(T) == 2 ? Int32 : Int64
    return T <: Signed ? S : unsigned(S)
end
widen(::Type{<:Union{Int64,UInt64,Float64}}) = _refuse("numbers of over 64 bits are not supported")
widen(x::Number) = widen(typeof(x))(x)
widemul(a::Number, b::Number) = widen(a) * widen(b)

signbit(x::Real) = x isa _Float ? _bitcast(Int64, _cast(Float64, x)) < 0 : x < zero(x)
sign(x::Real) = x > zero(x) ? one(x) : x < zero(x) ? -one(x) : x
sign(x::Bool) = x
abs(x::Real) = x isa _Float ? _abs(x) : x isa Union{Unsigned,Bool} ? x : x < zero(x) ? -x : x
abs2(x::Real) = x * x
flipsign(x::Real, y::Real) = signbit(y) ? -x : +x
copysign(x::Real, y::Real) = signbit(x) == signbit(y) ? +x : -x
isnan(x::Number) = x != x
isinf(x::Number) = x isa _Float && _abs(x) == typemax(x)
isfinite(x::Number) = x isa _Float ? _abs(x) < typemax(x) : true
isinteger(x::Real) = x isa Integer || x - trunc(x) == 0
isreal(x::Number) = x isa Real

# Rounding.

struct RoundingMode{M} end
const RoundNearest = _new(RoundingMode{:Nearest})
const RoundNearestTiesAway = _new(RoundingMode{:NearestTiesAway})
const RoundNearestTiesUp = _new(RoundingMode{:NearestTiesUp})
const RoundToZero = _new(RoundingMode{:ToZero})
const RoundUp = _new(RoundingMode{:Up})
const RoundDown = _new(RoundingMode{:Down})

@inline function _round(x, mode)
    x isa Integer && return x
    y = float(x)
    mode === RoundNearest && return _rint(y)
    mode === RoundDown && return _floor(y)
    mode === RoundUp && return _ceil(y)
    mode === RoundToZero && return _trunc(y)
    whole = _trunc(y)
    _abs(y - whole) == 0.5 || return _rint(y)
    return mode === RoundNearestTiesUp ? _ceil(y) : whole + sign(y)
end

function _round_digits(x::T, mode, digits, base) where {T}
    scale = T(base)^abs(digits)
    rounded = digits >= 0 ? _round(x * scale, mode) / scale : _round(x / scale, mode) * scale
    return isfinite(rounded) ? rounded : digits > 0 || !isfinite(x) ? x : zero(x)
end

function _round_significant(x, mode, count, base)
    (iszero(x) || !isfinite(x)) && return x
    magnitude = base == 10 ? log10(abs(x)) : base == 2 ? log2(abs(x)) : log(base, abs(x))
    return _round_digits(x, mode, count - 1 - floor(Int, magnitude), base)
end

@inline function round(x::Real, mode::RoundingMode=RoundNearest;
    digits=nothing, sigdigits=nothing, base=10)
    digits === nothing || return _round_digits(float(x), mode, digits, base)
    sigdigits === nothing && return _round(x, mode)
    return _round_significant(float(x), mode, sigdigits, base)
end
@inline function round(::Type{T}, x::Real, mode::RoundingMode=RoundNearest) where {T}
    x isa _Float && T <: _Bits || return convert(T, _round(x, mode))
    whole = _round(x, mode)
    _fits(T, whole) || _throw_inexact(T, whole)
    return _cast(T, whole)
end

@inline floor(x::Real; digits=nothing, sigdigits=nothing) = round(x, RoundDown; digits, sigdigits)
@inline ceil(x::Real; digits=nothing, sigdigits=nothing) = round(x, RoundUp; digits, sigdigits)
@inline trunc(x::Real; digits=nothing, sigdigits=nothing) = round(x, RoundToZero; digits, sigdigits)
floor(::Type{T}, x::Real) where {T} = round(T, x, RoundDown)
ceil(::Type{T}, x::Real) where {T} = round(T, x, RoundUp)
trunc(::Type{T}, x::Real) where {T} = round(T, x, RoundToZero)
unsafe_trunc(::Type{T}, x::_Machine) where {T<:_Bits} = _cast(T, x)

# Division. With one signed and one unsigned operand, a quotient or remainder has the signedness
# of the dividend, and a modulus that of the divisor.

const ÷ = div
const % = rem

_signs_differ(a, b) = (a isa Signed && b isa Unsigned) || (a isa Unsigned && b isa Signed)
_magnitude(x) = unsigned(abs(x))

div(a::T, b::T) where {T<:_Bits} = _div(a, b)
@inline function div(a::Real, b::Real)
    if _signs_differ(a, b)
        quotient = div(_magnitude(a), _magnitude(b))
        return a isa Signed ? flipsign(signed(quotient), a) : flipsign(quotient, b)
    end
    a isa _Float && typeof(a) === typeof(b) && return _rint((a - rem(a, b)) / b)
    a isa Bool && b isa Bool && return b ? a : throw(DivideError())
    return _promoted(div, a, b)
end
function div(a::Real, b::Real, mode::RoundingMode)
    mode === RoundDown && return fld(a, b)
    mode === RoundUp && return cld(a, b)
    quotient, remainder = divrem(a, b)
    mode === RoundToZero && return quotient
    negative = (a < 0) != (b < 0)
    order = cmp(abs(remainder), abs(b) - abs(remainder))
    tie_away = mode === RoundNearest ? isodd(quotient) : mode === RoundNearestTiesAway || !negative
    away = order > 0 || (order == 0 && tie_away)
    return away ? (negative ? quotient - one(quotient) : quotient + one(quotient)) : quotient
end

rem(a::T, b::T) where {T<:_Bits} = _rem(a, b)
@inline function rem(a::Real, b::Real)
    if _signs_differ(a, b)
        remainder = rem(_magnitude(a), _magnitude(b))
        return a isa Signed ? flipsign(signed(remainder), a) : remainder
    elseif a isa _Float && typeof(a) === typeof(b)
        return _cast(typeof(a), _native(:remainder, Float64, _cast(Float64, a), _cast(Float64, b)))
    end
    a isa Bool && b isa Bool && return b ? false : throw(DivideError())
    return _promoted(rem, a, b)
end
rem(a::Real, b::Real, mode::RoundingMode) = a - b * div(a, b, mode)
rem(x::_Whole, ::Type{T}) where {T<:_Whole} = T === Bool ? isodd(x) : _cast(T, x)

@inline function mod(a::Real, b::Real)
    if _signs_differ(a, b)
        magnitude = rem(_magnitude(a), _magnitude(b))
        ((a < 0) != (b < 0)) && magnitude != 0 && (magnitude = _magnitude(b) - magnitude)
        return b isa Signed ? flipsign(signed(magnitude), b) : magnitude
    end
    typeof(a) === typeof(b) || return mod(promote(a, b)...)
    remainder = rem(a, b)
    a isa Union{Unsigned,Bool} && return remainder
    a isa _Float && remainder == 0 && return copysign(remainder, b)
    none = zero(b)
    return (b > none ? remainder < none : remainder > none) ? remainder + b : remainder
end
mod(x::_Whole, ::Type{T}) where {T<:_Whole} = rem(x, T)
mod(x::Integer, r::AbstractUnitRange) = mod(x - first(r), length(r)) + first(r)

@inline function fld(a::Real, b::Real)
    a isa Integer && b isa Integer || return round((a - mod(a, b)) / b)
    quotient = div(a, b)
    return (a < 0) != (b < 0) && rem(a, b) != 0 ? quotient - one(quotient) : quotient
end

@inline function cld(a::Real, b::Real)
    a isa Integer && b isa Integer || return round((a - mod(a, -b)) / b)
    quotient = div(a, b)
    return (a < 0) == (b < 0) && rem(a, b) != 0 ? quotient + one(quotient) : quotient
end

divrem(a::Real, b::Real) = (div(a, b), rem(a, b))
divrem(a::Integer, b::Integer, mode::RoundingMode) = (q = div(a, b, mode); (q, a - q * b))
fldmod(a::Real, b::Real) = (fld(a, b), mod(a, b))
fld1(a::Integer, b::Integer) = cld(a, b)
fldmod1(a::Integer, b::Integer) = (fld1(a, b), mod1(a, b))
@inline function mod1(a::Real, b::Real)
    modulus = mod(a, b)
    return iszero(modulus) ? oftype(modulus, b) : modulus
end

# A number is a collection of itself.

iterate(x::Union{Number,AbstractChar}) = (x, nothing)
iterate(::Union{Number,AbstractChar}, ::Any) = nothing
length(::Union{Number,AbstractChar}) = 1
size(::Number) = ()
eltype(::Type{T}) where {T<:Union{Number,AbstractChar}} = T
getindex(x::Number) = x
getindex(x::Number, i::Integer) = i == 1 ? x : throw(BoundsError(x, i))
lastindex(::Number) = 1
