# Strings: their bytes and characters, slices, comparison and joining.

const _Text = Union{AbstractString,Char}

struct SubString{T} <: AbstractString
    string::T
    offset::Int
    ncodeunits::Int
    SubString{T}(s::T, bounds...) where {T} = SubString(s, bounds...)
end

const _Span = SubString{String}

# The `count` bytes after the first `offset`. This is how natives take text, and they check it.
@inline _slice(s::String, offset::Int, count::Int) = _new(_Span, s, offset, count)
@inline _slice(s::SubString, offset::Int, count::Int) = _slice(s.string, s.offset + offset, count)
@inline function _span(s)
    return s isa String ? _new(_Span, s, 0, _length(s)) : s isa SubString ? s : _span(string(s))
end

SubString(s::AbstractString) = _span(s)
SubString(s::AbstractString, r::AbstractUnitRange) = SubString(s, first(r), last(r))
@inline function SubString(s::AbstractString, first::Integer, last::Integer=lastindex(s))
    i, j = Int64(first), Int64(last)
    is_plain = 1 <= i <= j <= ncodeunits(s) && (_byte(s, i) | _byte(s, j)) < 0x80
    return is_plain ? _slice(s, i - 1, j - i + 1) : _checked_slice(s, i, j)
end
@noinline function _checked_slice(s, i::Int, j::Int)
    i > j && return _slice(s, 0, 0)
    1 <= i && j <= ncodeunits(s) || throw(BoundsError(s, i:j))
    isvalid(s, i) || throw(StringIndexError(s, i))
    isvalid(s, j) || throw(StringIndexError(s, j))
    return _slice(s, i - 1, _decode(s, j)[2] - i)
end

# Joining is one native call on pieces. A piece is a span of text, or with a negative count a
# number or character that the native formats in place; see text.c.
@inline function _piece(x)
    x isa String && return _new(_Span, x, 0, _length(x))
    x isa _SignedBits && return _new(_Span, "", _cast(Int64, x), -1)
    x isa Char && return _new(_Span, "", _cast(Int64, x), -3)
    x isa _Span && return x
    x isa Bool && return _span(x ? "true" : "false")
    x === nothing && return _span("nothing")
    x isa _UnsignedBits && return _new(_Span, "", _cast(Int64, x), -2)
    x isa _Float &&
        return _new(_Span, "", _bitcast(Int64, _cast(Float64, x)), x isa Float64 ? -4 : -5)
    return _span(x isa Symbol ? String(x) : _printed(x)::String)
end
@noinline _printed(x) = sprint(print, x)
_pieces() = ()
@inline _pieces(x, others...) = (_piece(x)::_Span, _pieces(others...)...)

function _concatenate(xs...)
    nfields(xs) > 32 && return join(xs)
    return _native(:concatenate, String, nfields(xs), _pieces(xs...))
end

string(xs...) = _concatenate(xs...)
string(s::String) = s
string(x::Bool; options...) = isempty(options) ? _concatenate(x) : string(Int64(x); options...)
function string(n::_Bits; base::Integer=10, pad::Integer=1)
    base === 10 && pad === 1 && return _concatenate(n)
    2 <= base <= 62 || return _lazily(_in_negative_base, n, base, pad)::String
    return _native(:integer_text, String, _word(abs(n)), n < 0, Int64(base), Int64(pad))
end

function _in_negative_base(n, base, pad)
    -62 <= base <= -2 || throw(DomainError(base, "base must satisfy 2 ≤ abs(base) ≤ 62"))
    return join(string(digit; base=-base) for digit in reverse(digits(Signed(n); base, pad)))
end

*(a::_Text, b::_Text) = _concatenate(a, b)
*(s::_Text) = string(s)
one(::Type{T}) where {T<:AbstractString} = convert(T, "")
one(s::AbstractString) = one(typeof(s))
typemin(::Union{String,Type{String}}) = ""
^(s::_Text, n::Integer) = repeat(s, n)
function repeat(s::_Text, n::Integer)
    n >= 0 || throw(ArgumentError("can't repeat a string $n times"))
    return _native(:text_repeat, String, _span(s), Int64(n))
end

String(s::AbstractString) = s isa String ? s : _concatenate(s)
String(name::Symbol) = _native(:concatenate, String, 1, name, 0, _length(name))
String(chars::AbstractVector{Char}) = join(chars)
String(bytes::AbstractVector{UInt8}) = String(collect(bytes))
String(bytes::Vector{UInt8}) = (s = _text_of(bytes); empty!(bytes); s)
_text_of(bytes, offset=0, most=typemax(Int)) = _native(:text_of_bytes, String, bytes, offset, most)
function Array{T,1}(s::AbstractString) where {T<:Union{UInt8,Char}}
    return T === UInt8 ? _append_text!(UInt8[], s) : collect(T, s)
end

Symbol(xs...) = _symbol(string(xs...)::String)
Symbol(name::Symbol) = name
Symbol(bytes::Vector{UInt8}) = Symbol(String(copy(bytes)))
isless(a::Symbol, b::Symbol) = isless(String(a), String(b))

# Bytes.

ncodeunits(s::String) = _length(s)
ncodeunits(s::SubString) = s.ncodeunits
codeunit(::AbstractString) = UInt8
codeunit(s::String, i::Integer) = _get(s, Int64(i))
@inline function codeunit(s::SubString, i::Integer)
    return 1 <= i <= s.ncodeunits ? _byte(s, Int64(i)) : throw(BoundsError(s, i))
end
# For an index that is known to lie inside.
_byte(s, i::Int) = s isa SubString ? _get(s.string, s.offset + i) : codeunit(s, i)

struct CodeUnits{T,S} <: DenseArray{T,1}
    s::S
end
codeunits(s::AbstractString) = CodeUnits{UInt8,typeof(s)}(s)
size(units::CodeUnits) = (ncodeunits(units.s),)
getindex(units::CodeUnits, i::Int) = codeunit(units.s, i)

function bytes2hex(bytes)
    eltype(bytes) === UInt8 || throw(ArgumentError("eltype of iterator not UInt8"))
    digit(n) = codeunit("0123456789abcdef", n + 1)
    return String(foldl((v, x) -> push!(v, digit(x >> 4), digit(x & 15)), bytes; init=UInt8[]))
end
bytes2hex(io::IO, bytes) = print(io, bytes2hex(bytes))
function hex2bytes(digits)
    iseven(length(digits)) || throw(ArgumentError("length of iterable must be even"))
    value(c::Char) = isxdigit(c) ? UInt8(c) & 0xf + 0x9 * (c > '9') : parse(UInt8, c; base=16)
    all = UInt8[value(Char(digit::Union{Char,UInt8})) for digit in digits]
    return UInt8[all[i] << 4 | all[i+1] for i in 1:2:length(all)]
end

# Characters.

# The character that starts at byte `i`, and the index after it.
@inline function _decode(s, i::Int)
    byte = codeunit(s, i)
    byte < 0x80 && return (_ascii(byte), i + 1)
    c = _native(:text_decode, Char, _span(s), i)
    return (c, i + 4 - _shr(_trailing_zeros(_cast(UInt64, c)), 3))
end

@inline iterate(s::AbstractString, i::Int=1) = i <= ncodeunits(s) ? _decode(s, i) : nothing
function _characters(s)
    characters = _undefined(Char, length(s))
    _native(:text_characters, Nothing, _span(s), characters)
    return characters
end
eltype(::Type{<:AbstractString}) = Char
length(s::AbstractString) = _native(:text_length, Int64, _span(s))
function length(s::AbstractString, i::Integer, j::Integer)
    1 <= i <= ncodeunits(s) + 1 && 0 <= j <= ncodeunits(s) || throw(BoundsError(s, i:j))
    return count(k -> isvalid(s, k), Int64(i):Int64(j))
end
isempty(s::AbstractString) = ncodeunits(s) == 0
lastindex(s::AbstractString) = thisind(s, ncodeunits(s))
isascii(s::AbstractString) = _native(:text_is_ascii, Bool, _span(s))
isascii(codes::AbstractVector{<:Integer}) = all(code -> 0 <= code < 128, codes)
isvalid(::Type{String}, s::Union{AbstractString,AbstractVector}) = isvalid(String(collect(s)))
isvalid(s::AbstractString) = all(isvalid, s)
isvalid(s::AbstractString, i::Integer) = 1 <= i <= ncodeunits(s) && thisind(s, i) == i
function textwidth(s::AbstractString)
    return _skip(s, 1, 1, _printable) > ncodeunits(s) ? ncodeunits(s) : sum(textwidth, s; init=0)
end
function ascii(s::AbstractString)
    return isascii(s) ? String(s) : throw(ArgumentError("invalid ASCII in $(repr(s))"))
end

@inline function thisind(s::AbstractString, index::Integer)
    i = Int64(index)
    (i == 0 || i == ncodeunits(s) + 1 || codeunit(s, i) & 0xc0 != 0x80) && return i
    return _start_of_character(s, i)
end

function _start_of_character(s, i::Int)
    for start in i-1:-1:max(i - 3, 1)
        _decode(s, start)[2] > i && return start
    end
    return i
end

nextind(s::AbstractString, i::Integer) = i == 0 ? 1 : _decode(s, thisind(s, i))[2]
function prevind(s::AbstractString, i::Integer)
    return i <= ncodeunits(s) + 1 ? thisind(s, i - 1) : throw(BoundsError(s, i))
end
function nextind(s::AbstractString, i::Integer, n::Integer)
    return _move_index(k -> k > ncodeunits(s) ? k + 1 : nextind(s, k), s, Int64(i), _count(n), 0)
end
function prevind(s::AbstractString, i::Integer, n::Integer)
    return _move_index(k -> k < 1 ? k - 1 : prevind(s, k), s, Int64(i), _count(n), 1)
end

function _move_index(move, s, i::Int, n::Int, lowest::Int)
    0 <= i - lowest <= ncodeunits(s) || throw(BoundsError(s, i))
    n == 0 && thisind(s, i) != i && throw(StringIndexError(s, i))
    low, high = lowest == 0 ? (max(i, 1), i + n) : (i - n, min(i, ncodeunits(s)))
    is_bytewise = 1 <= low < high - 1 < ncodeunits(s) && isascii(_between(s, low, high + 1))
    return is_bytewise ? (lowest == 0 ? high : low) : foldl((k, _) -> move(k), 1:n; init=i)
end

struct EachStringIndex{S}
    s::S
end
keys(s::AbstractString) = EachStringIndex(s)
length(indices::EachStringIndex) = length(indices.s)
eltype(::Type{<:EachStringIndex}) = Int
last(indices::EachStringIndex) = lastindex(indices.s)
function iterate(indices::EachStringIndex, i::Int=1)
    return i <= ncodeunits(indices.s) ? (i, _decode(indices.s, i)[2]) : nothing
end

@inline function getindex(s::AbstractString, i::Integer)
    byte = codeunit(s, i)
    return byte < 0x80 ? _ascii(byte) : _wide_character(s, Int64(i))
end
_wide_character(s, i::Int) = isvalid(s, i) ? _decode(s, i)[1] : throw(StringIndexError(s, i))

# A part of a String is a copy, and a part of a SubString is another SubString.
_like(s, part) = s isa String ? String(part) : part
getindex(s::AbstractString, r::AbstractUnitRange) = _like(s, SubString(s, r))
getindex(s::AbstractString, at::AbstractVector{<:Integer}) = join(s[_index(i)] for i in at)
getindex(s::AbstractString, ::Colon) = s
get(s::AbstractString, i::Integer, default) = checkbounds(Bool, s, i) ? s[i] : default
first(s::AbstractString, n::Integer) = s[1:min(end, nextind(s, 0, min(_count(n), ncodeunits(s))))]
function last(s::AbstractString, n::Integer)
    return s[max(1, prevind(s, ncodeunits(s) + 1, min(_count(n), ncodeunits(s)))):end]
end

cmp(a::AbstractString, b::AbstractString) = _native(:text_compare, Int64, _span(a), _span(b))
==(a::AbstractString, b::AbstractString) = _native(:text_equals, Bool, _span(a), _span(b))
isless(a::AbstractString, b::AbstractString) = cmp(a, b) < 0

# New strings from old.

reverse(s::AbstractString) = _native(:text_reverse, String, _span(s))
uppercase(s::AbstractString) = _native(:text_change_case, String, _span(s), true)
lowercase(s::AbstractString) = _native(:text_change_case, String, _span(s), false)
uppercasefirst(s::AbstractString) = isempty(s) ? "" : titlecase(s[1]) * chop(s; head=1, tail=0)
lowercasefirst(s::AbstractString) = isempty(s) ? "" : lowercase(s[1]) * chop(s; head=1, tail=0)
filter(f, s::AbstractString) = join(Iterators.filter(f, s))
map(f, s::AbstractString) = join(Generator(c -> _must_be_char(f(c)), s))
function _must_be_char(c)
    c isa Char && return c
    return throw(ArgumentError("map(f, s::AbstractString) requires f to return a Char"))
end

function titlecase(s::AbstractString; strict::Bool=true, wordsep=!isletter)
    io = IOBuffer()
    starts_word = true
    for c in s
        separates = wordsep(c)
        print(io, separates ? c : starts_word ? titlecase(c) : strict ? lowercase(c) : c)
        starts_word = separates
    end
    return String(take!(io))
end

function _padding(s, width, filler)
    missing_width = Int64(width) - textwidth(s)
    missing_width <= 0 && return ""
    textwidth(filler) > 0 || throw(ArgumentError("the padding has zero textwidth"))
    count, extra = divrem(missing_width, textwidth(filler))
    whole = repeat(filler, count)
    return extra == 0 ? whole : whole * _lazily(first, string(filler), extra)::String
end
lpad(x, width::Integer, filler::_Text=' ') = (s = string(x); _padding(s, width, filler) * s)
rpad(x, width::Integer, filler::_Text=' ') = (s = string(x); s * _padding(s, width, filler))

join(items) = _joined(items)
join(items, delimiter) = _joined(items, delimiter)
@inline function _joined(items, delimiter...)
    is_plain = delimiter isa Union{Tuple{},Tuple{Union{String,_Span,Char}}}
    is_plain && items isa Union{Generator,Iterators.Filter} && _element_type(items) === Char &&
        return _joined(collect(Char, _flat(items)), delimiter...)
    kind = items isa Vector{String} ? 1 : items isa Vector{_Span} ? 3 : items isa Vector{Int64} ? -1 :
        items isa Vector{Char} ? -3 : 0
    is_plain && kind != 0 || return sprint(join, items, delimiter...)
    return _native(:text_join, String, items, kind, _piece((delimiter..., "")[1]))
end
join(items, delimiter, last) = sprint(join, items, delimiter, last)
join(io::IO, items) = foreach(x -> print(io, x), items)
function join(io::IO, items, delimiter, last=_absent)
    last isa _Absent || return _join_with_last(io, collect(_flat(items)), delimiter, last)
    is_first = true
    for x in items
        is_first ? print(io, x) : print(io, delimiter, x)
        is_first = false
    end
end

function _join_with_last(io, v, delimiter, last)
    for i in eachindex(v)
        print(io, i == 1 ? "" : i == length(v) ? last : delimiter, v[i])
    end
end

# Parsing.

parse(::Type{Integer}, c::Char; base=10) = parse(Int, c; base)
function tryparse(::Type{T}, s::AbstractString; base=nothing) where {T<:Union{Integer,_Float}}
    x = _parse(T, _span(s), base)
    return x isa Symbol ? nothing : x
end

function parse(::Type{T}, s::_Text; base=nothing) where {T<:_Machine}
    x = _parse(T, _span(s), base)
    x isa Symbol || return x
    x === :overflow && throw(OverflowError("overflow parsing $(repr(s))"))
    throw(ArgumentError(_lazily(_parse_complaint, T, s, something(base, 10))))
end

function _parse_complaint(T, s, base)
    digits = lstrip(strip(string(s)), ('+', '-'))
    i = T <: _Bits ? findfirst(c -> tryparse(Int, string(c); base) === nothing, digits) : nothing
    i === nothing && return "cannot parse $(repr(s)) as $T"
    return "invalid base $base digit $(repr(digits[i])) in $(repr(s))"
end

# Gives the number, `:invalid` or `:overflow`.
function _parse(::Type{T}, text, base) where {T}
    x = _parse_exactly(T, text, base)
    return x === :invalid ? _parse_exactly(T, _lazily(strip, text)::_Span, base) : x
end

function _parse_exactly(::Type{T}, s, base) where {T}
    base === nothing || 2 <= base <= 62 || throw(ArgumentError("invalid base: $base"))
    if T <: _Float
        base === nothing || throw(MethodError(parse, (T, s, base)))
        x, valid = _native(:parse_float, Tuple{Float64,Bool}, s, T === Float32)
        return valid ? T(x) : :invalid
    elseif T === Bool
        return s == "true" || s == "1" ? true : s == "false" || s == "0" ? false : :invalid
    end
    isempty(s) && return :invalid
    limits = (typemin(T), typemax(T))
    Result = Tuple{UInt64,Bool,Bool,Bool}
    magnitude, negative, valid, fits = _native(:parse_integer, Result, s,
        Int64(something(base, 0)), T <: Signed)
    valid || return :invalid
    fits && magnitude <= _word(negative ? limits[1] : limits[2]) || return :overflow
    return (negative ? -magnitude : magnitude) % T
end
