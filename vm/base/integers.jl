# Bit operations, checked arithmetic and number theory.

(&)(a::T, b::T) where {T<:_Whole} = _and(a, b)
(&)(a::_Whole, b::_Whole) = _and(_meet(a, b), _meet(b, a))
@inline (&)(a, b, c, others...) = _fold_in(&, a & b & c, others)
(|)(a::T, b::T) where {T<:_Whole} = _or(a, b)
(|)(a::_Whole, b::_Whole) = _or(_meet(a, b), _meet(b, a))
@inline (|)(a, b, c, others...) = _fold_in(|, a | b | c, others)
xor(a::T, b::T) where {T<:_Whole} = _xor(a, b)
xor(a::_Whole, b::_Whole) = _xor(_meet(a, b), _meet(b, a))
@inline xor(a, b, c, others...) = _fold_in(xor, a, (b, c, others...))
(~)(x::_Whole) = _not(x)
nand(a, b) = ~(a & b)
nor(a, b) = ~(a | b)
const ⊻ = xor
const ⊼ = nand
const ⊽ = nor

# One unsigned comparison finds both a negative count and one that is too large.
_is_shift(n) = _lt(_cast(UInt64, n), 0x0000000000000040)

@inline function <<(x::_Whole, n::_Whole)
    return _is_shift(n) ? _shl(+x, _cast(Int64, n)) : _shift_far(+x, n, true)
end
@inline function >>(x::_Whole, n::_Whole)
    return _is_shift(n) ? _shr(+x, _cast(Int64, n)) : _shift_far(+x, n, false)
end
@inline >>>(x::_Whole, n::_Whole) = _cast(typeof(+x), unsigned(+x) >> n)

@noinline function _shift_far(x, n, left::Bool)
    -64 < n < 0 && return left ? _shr(x, -Int64(n)) : _shl(x, -Int64(n))
    return left == (n < 0) && x < 0 ? ~zero(x) : zero(x)
end

@inline function unsigned(::Type{T}) where {T<:_Whole}
    T === Bool && return UInt64
    size = _type_size(T)
    return size === 1 ? UInt8 : size === 2 ? UInt16 : size === 4 ? UInt32 : UInt64
end
@inline function signed(::Type{T}) where {T<:_Whole}
    T === Bool && return Int64
    size = _type_size(T)
    return size === 1 ? Int8 : size === 2 ? Int16 : size === 4 ? Int32 : Int64
end
unsigned(x::_Whole) = _cast(unsigned(typeof(x)), x)
signed(x::_Whole) = _cast(signed(typeof(x)), x)

_word(x) = _cast(UInt64, unsigned(x))
_width(x) = 8 * _type_size(typeof(x))

count_ones(x::_Whole) = _count_ones(_word(x))
count_zeros(x::_Bits) = count_ones(~x)
leading_zeros(x::_Bits) = _leading_zeros(_word(x)) - (64 - _width(x))
leading_ones(x::_Bits) = leading_zeros(~x)
trailing_zeros(x::_Bits) = min(_trailing_zeros(_word(x)), _width(x))
trailing_ones(x::_Bits) = trailing_zeros(~x)
bitrotate(x::_Bits, k::Integer) = (x << (k & (_width(x) - 1))) | (x >>> (-k & (_width(x) - 1)))
bitreverse(x::_Bits) = _reverse_groups(x, 1)
bswap(x::_Bits) = _reverse_groups(x, 8)
bswap(x::_Float) = _bitcast(typeof(x), bswap(_float_bits(x)))
hton(x) = bswap(x)
ntoh(x) = bswap(x)
htol(x) = x
ltoh(x) = x

function _reverse_groups(x::T, bits) where {T}
    result = zero(T)
    for _ in 1:_width(x)÷bits
        result = result << bits | x & ((1 << bits - 1) % T)
        x >>>= bits
    end
    return result
end

isodd(x::Real) = x isa _Whole ? _and(x, one(x)) == one(x) : abs(rem(x, 2)) == 1
iseven(x::Real) = x isa _Whole ? _and(x, one(x)) == zero(x) : rem(x, 2) == 0
ispow2(x::Integer) = x > 0 && count_ones(x) == 1

# Checked arithmetic.

@inline function add_with_overflow(a::T, b::T) where {T<:_Bits}
    sum = a + b
    return (sum, T <: Signed ? xor(a, sum) & xor(b, sum) < 0 : sum < a)
end
@inline function sub_with_overflow(a::T, b::T) where {T<:_Bits}
    difference = a - b
    return (difference, T <: Signed ? xor(a, b) & xor(a, difference) < 0 : a < b)
end
function mul_with_overflow(a::T, b::T) where {T<:_Bits}
    product = a * b
    T <: Signed && a == -1 && return (product, b == typemin(T))
    return (product, a != 0 && div(product, a) != b)
end

@inline function _checked(f, symbol, a, b)
    result, overflowed = f(promote(a, b)...)
    overflowed && _throw_overflow(symbol, a, b, typeof(result))
    return result
end
@noinline function _throw_overflow(symbol, a, b, T)
    return throw(OverflowError("$a $symbol $b overflowed for type $T"))
end

checked_add(a::Integer, b::Integer) = _checked(add_with_overflow, :+, a, b)
checked_sub(a::Integer, b::Integer) = _checked(sub_with_overflow, :-, a, b)
checked_mul(a::Integer, b::Integer) = _checked(mul_with_overflow, :*, a, b)
checked_neg(x::Integer) = checked_sub(zero(x), x)
checked_abs(x::Integer) = x < 0 ? checked_neg(x) : x

# Number theory.

function gcd(a::Integer, b::Integer)
    x, y = promote(a, b)
    while y != 0
        x, y = y, rem(x, y)
    end
    return checked_abs(x)
end
gcd(a::Integer, b::Integer, c::Integer, others::Integer...) = _fold_in(gcd, a, (b, c, others...))
gcd(v::AbstractVector) = foldl(gcd, v; init=zero(eltype(v)))

function lcm(a::Integer, b::Integer)
    (a == 0 || b == 0) && return zero(a * b)
    return checked_abs(checked_mul(a, div(b, gcd(a, b))))
end
lcm(a::Integer, b::Integer, c::Integer, others::Integer...) = _fold_in(lcm, a, (b, c, others...))
lcm(v::AbstractVector) = foldl(lcm, v; init=one(eltype(v)))

function gcdx(a::Integer, b::Integer)
    x, y = promote(a, b)
    u, next_u, v, next_v = one(x), zero(x), zero(x), one(x)
    x == 0 && y == 0 && return (x, v, v)
    while y != 0
        quotient = div(x, y)
        x, y = y, rem(x, y)
        u, next_u = next_u, u - quotient * next_u
        v, next_v = next_v, v - quotient * next_v
    end
    return x < 0 ? (-x, -u, -v) : (x, u, v)
end

function invmod(n::Integer, m::Integer)
    divisor, inverse, _ = gcdx(Int64(mod(n, m)), Int64(m))
    divisor == 1 && m != 0 || throw(DomainError((n, m), "Greatest common divisor is $divisor."))
    return oftype(m, mod(inverse, Int64(m)))
end

function powermod(x::Integer, n::Integer, m::Integer)
    n < 0 && return powermod(invmod(x, m), -n, m)
    modulus = _word(abs(m))
    result = _native(:power_modulo, UInt64, _word(mod(x, abs(m))), _word(n), modulus)
    return m < 0 && result != 0 ? oftype(m, result) + m : oftype(m, result)
end

function isqrt(n::Integer)
    root = trunc(typeof(n), sqrt(n))
    return root > 0 && root > div(n, root) ? root - one(n) : root
end

function factorial(n::Integer)
    n < 0 && throw(DomainError(n, "`n` must not be negative."))
    n > 20 && throw(OverflowError("$n is too large to look up in the table"))
    return prod(1:Int64(n))
end

function binomial(n::Integer, k::Integer)
    k < 0 && return 0
    n < 0 && return (isodd(k) ? -1 : 1) * binomial(k - n - 1, k)
    k > n && return 0
    result = 1
    for i in 1:min(k, n - k)
        # Dividing first keeps every step as small as the result.
        divisor = gcd(result, i)
        result = checked_mul(result ÷ divisor, (n - i + 1) ÷ (i ÷ divisor))
    end
    return result
end

function nextpow(base::Real, x::Real)
    x > 0 && base > 1 || throw(DomainError(x, "`x` must be positive and `a` greater than 1."))
    power = one(base)
    while power < x
        power = base isa Integer ? checked_mul(power, base) : power * base
    end
    return power
end

function prevpow(base::Real, x::Real)
    x >= 1 && base > 1 || throw(DomainError(x, "`x` must be at least 1 and `a` greater than 1."))
    power = one(base)
    while power <= div(x, base)
        power *= base
    end
    return power
end

function ndigits(n::Integer; base::Integer=10, pad::Integer=1)
    base > 1 || throw(DomainError(base, "`base` must be at least 2."))
    count = 0
    while n != 0
        n = oftype(n, div(n, base))
        count += 1
    end
    return max(count, Int64(pad))
end

digits(n::Integer; base::Integer=10, pad::Integer=1) = digits(typeof(base), n; base, pad)
function digits(::Type{T}, n::Integer; base::Integer=10, pad::Integer=1) where {T<:Integer}
    return digits!(zeros(T, ndigits(n; base, pad)), n; base)
end

function digits!(v::AbstractVector, n::Integer; base::Integer=10)
    for i in eachindex(v)
        v[i] = rem(n, base)
        n = oftype(n, div(n, base))
    end
    return v
end

function bitstring(x::Union{_Machine,Char})
    bits = x isa _Float ? _float_bits(x) : x isa Char ? _bitcast(UInt32, x) : x
    return string(_word(bits); base=2, pad=_width(x))
end
