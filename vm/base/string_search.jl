# Searching in strings, and what is built on it: stripping, splitting and replacing.
#
# A pattern is a string, a character, a collection of characters or a predicate.

const _Characters = Union{Char,Tuple{Vararg{Char}},AbstractVector{Char},AbstractSet{Char}}

_predicate(::AbstractString) = throw(ArgumentError("expected characters, and not a string"))
_predicate(pattern::_Characters) = pattern isa Char ? ==(pattern) : in(pattern)
_predicate(f::Function) = f

# Sets of ASCII characters, as 128 bits.
const _spaces = (0x0000000100003e00, 0x0000000000000000)
const _not_spaces = (0xfffffffeffffc1ff, 0xffffffffffffffff)
const _printable = (0xffffffff00000000, 0x7fffffffffffffff)
const _unescaped = (0xffffff6b00000000, 0x7fffffffefffffff) # Those without " $ ' and backslash.

# The first index from `i` on, in steps of 1 or -1, whose byte is not in the set.
@inline _skip(s, i::Int, step::Int, set) = _native(:text_skip, Int64, _span(s), i, step, set)

# For these predicates, C can pass over the ASCII characters of which they are false.
_skipped_by(f) = f === isspace ? _not_spaces : f === (!) ∘ isspace ? _spaces : nothing

_searched(s) = s isa Vector ? (s, 0, -1) : _span(s)

# The first match from byte `from` on, as its first index and the index after it, or (0, 0).
@inline function _search(pattern::_Text, s, from::Int)
    i = _native(:text_find, Int64, _searched(s), _piece(pattern), from)
    return (i, i == 0 ? 0 : i + ncodeunits(pattern))
end
@inline function _search(pattern, s, i::Int)
    matches = _predicate(pattern)
    skipped = _skipped_by(matches)
    while (i = skipped === nothing ? i : _skip(s, i, 1, skipped)) <= ncodeunits(s)
        skipped !== nothing && _byte(s, i) < 0x80 && return (i, i + 1)
        c, after = _decode(s, i)
        matches(c) && return (i, after)
        i = after
    end
    return (0, 0)
end

# The same for the last match that ends by byte `limit`.
@inline function _search_back(pattern, s, limit::Int)
    if pattern isa AbstractString || (pattern isa Char && isascii(pattern))
        i = _native(:text_find_last, Int64, _searched(s), _piece(pattern), limit)
        return (i, i == 0 ? 0 : i + ncodeunits(pattern))
    end
    matches = _predicate(pattern)
    skipped = _skipped_by(matches)
    while (limit = skipped === nothing ? limit : _skip(s, limit, -1, skipped)) >= 1
        skipped !== nothing && _byte(s, limit) < 0x80 && return (limit, limit + 1)
        i = thisind(s, limit)
        matches(s[i]) && return (i, limit + 1)
        limit = i - 1
    end
    return (0, 0)
end

# A string is found as a range, and any other pattern as an index.
function _found(pattern, i::Int)
    return i == 0 ? nothing : pattern isa AbstractString ? (i:i+lastindex(pattern)-1) : i
end

function _find_next(pattern, s, from)
    1 <= from <= ncodeunits(s) + 1 || throw(BoundsError(s, from))
    return _found(pattern, _search(pattern, s, Int64(from))[1])
end
function _find_previous(pattern, s, from)
    last = Int64(from)
    if pattern == ""
        start = last > ncodeunits(s) ? 0 : last == 0 ? 1 : last
        return start:start-1
    elseif pattern isa AbstractString && lastindex(pattern) > 1
        last = min(last, ncodeunits(s))
    elseif last == ncodeunits(s) + 1
        return nothing
    end
    return _found(pattern, _search_back(pattern, s, last == 0 ? 0 : nextind(s, last) - 1)[1])
end

findnext(pattern::_Text, s::AbstractString, from::Integer) = _find_next(pattern, s, from)
findnext(pattern::Function, s::AbstractString, from::Integer) = _find_next(pattern, s, from)
findprev(pattern::_Text, s::AbstractString, from::Integer) = _find_previous(pattern, s, from)
findprev(pattern::Function, s::AbstractString, from::Integer) = _find_previous(pattern, s, from)
findfirst(pattern::_Text, s::AbstractString) = findnext(pattern, s, 1)
findlast(pattern::_Text, s::AbstractString) = findprev(pattern, s, lastindex(s))

const _Bytes = AbstractVector{<:Union{Int8,UInt8}}

function _find_bytes(search, pattern, bytes, at::Int)
    eltype(pattern) === eltype(bytes) || isascii(pattern) || return nothing
    text = bytes isa Vector ? bytes : bytes isa CodeUnits ? bytes.s : collect(bytes)
    i, after = search(String(UInt8[x % UInt8 for x in pattern]), text, at)
    return i == 0 ? nothing : i:after-1
end
findfirst(pattern::_Bytes, bytes::_Bytes) = findnext(pattern, bytes, 1)
findlast(pattern::_Bytes, bytes::_Bytes) = findprev(pattern, bytes, length(bytes))
function findnext(pattern::_Bytes, bytes::_Bytes, from::Integer)
    1 <= from <= length(bytes) + 1 || throw(BoundsError(bytes, from))
    return _find_bytes(_search, pattern, bytes, Int64(from))
end
function findprev(pattern::_Bytes, bytes::_Bytes, from::Integer)
    from >= 0 || throw(BoundsError(bytes, from))
    return _find_bytes(_search_back, pattern, bytes, Int64(from))
end

function findall(pattern::_Bytes, bytes::_Bytes; overlap::Bool=false)
    found, from = UnitRange{Int}[], 1
    while from <= length(bytes) + 1 && (r = findnext(pattern, bytes, from)) !== nothing
        push!(found, r)
        from = (overlap || isempty(r) ? first(r) : last(r)) + 1
    end
    return found
end

function findall(pattern::_Text, s::AbstractString; overlap::Bool=false)
    found = (pattern isa Char ? Int : UnitRange{Int})[]
    i, after = _search(pattern, s, 1)
    while i != 0
        push!(found, _found(pattern, i))
        i > ncodeunits(s) && break
        i, after = _search(pattern, s, overlap || after == i ? nextind(s, i) : after)
    end
    return found
end
function count(pattern::_Text, s::AbstractString; overlap::Bool=false)
    (overlap || pattern == "") && return length(findall(pattern, s; overlap))
    return _native(:text_count, Int64, _span(s), _piece(pattern))
end

occursin(pattern::_Text, s::AbstractString) = _search(pattern, s, 1)[1] != 0
occursin(s) = Fix2(occursin, s)
contains(s::AbstractString, pattern) = occursin(pattern, s)
contains(pattern) = Fix2(contains, pattern)
in(c::Char, s::AbstractString) = occursin(c, s)
function in(::AbstractString, ::AbstractString)
    return error("use occursin(needle, haystack) for string containment")
end

function startswith(s::AbstractString, prefix::AbstractString)
    return ncodeunits(prefix) <= ncodeunits(s) && _slice(s, 0, ncodeunits(prefix)) == prefix
end
startswith(s::AbstractString, pattern::_Characters) = !isempty(s) && _predicate(pattern)(s[1])
startswith(prefix) = Fix2(startswith, prefix)

function endswith(s::AbstractString, suffix::AbstractString)
    offset = ncodeunits(s) - ncodeunits(suffix)
    return offset >= 0 && _slice(s, offset, ncodeunits(suffix)) == suffix
end
endswith(s::AbstractString, pattern::_Characters) = !isempty(s) && _predicate(pattern)(s[end])
endswith(suffix) = Fix2(endswith, suffix)

# The bytes from index `from` up to, and without, index `to`.
_between(s, from::Int, to::Int=ncodeunits(s) + 1) = _slice(s, from - 1, to - from)

function lstrip(f::Callable, s::AbstractString)
    i = _search((!) ∘ f, s, 1)[1]
    return i == 0 ? _slice(s, 0, 0) : _between(s, i)
end
function rstrip(f::Callable, s::AbstractString)
    return _between(s, 1, max(_search_back((!) ∘ f, s, ncodeunits(s))[2], 1))
end
strip(f::Callable, s::AbstractString) = lstrip(f, rstrip(f, s))
lstrip(s::AbstractString, pattern=isspace) = lstrip(_predicate(pattern), s)
rstrip(s::AbstractString, pattern=isspace) = rstrip(_predicate(pattern), s)
strip(s::AbstractString, pattern=isspace) = strip(_predicate(pattern), s)

function chopprefix(s::AbstractString, prefix::AbstractString)
    return _between(s, startswith(s, prefix) ? ncodeunits(prefix) + 1 : 1)
end
function chopsuffix(s::AbstractString, suffix::AbstractString)
    return _slice(s, 0, ncodeunits(s) - (endswith(s, suffix) ? ncodeunits(suffix) : 0))
end
chomp(s::AbstractString) = chopsuffix(s, endswith(s, "\r\n") ? "\r\n" : "\n")
function chop(s::AbstractString; head::Integer=0, tail::Integer=1)
    return isempty(s) ? _span(s) : SubString(s, nextind(s, 1, head), prevind(s, lastindex(s), tail))
end

struct SplitIterator{S,P}
    str::S
    splitter::P
    limit::Int
    keepempty::Bool
end
eltype(::Type{<:SplitIterator}) = SubString{String}
IteratorSize(::Type{<:SplitIterator}) = SizeUnknown()

# The state is where the next part starts, and how many parts are left.
@inline function iterate(parts::SplitIterator, (start, left)=(1, parts.limit))
    s, n = parts.str, ncodeunits(parts.str)
    parts.splitter isa _Text || _predicate(parts.splitter) # It is checked even if `s` is empty.
    while start <= n
        i, after = left == 1 ? (0, 0) : _search(parts.splitter, s, start)
        # An empty pattern separates each character from the next.
        parts.splitter == "" && i > 0 && (i = after = nextind(s, start)) > n && break
        i == 0 && break
        (i > start || parts.keepempty) && return (_between(s, start, i), (after, left - 1))
        start = after
    end
    return start <= n + parts.keepempty ? (_between(s, start), (n + 2, 0)) : nothing
end

function eachsplit(s::AbstractString, pattern=_absent; limit::Integer=0,
    keepempty::Bool=!(pattern isa _Absent))
    return SplitIterator(s, pattern isa _Absent ? isspace : pattern, Int64(limit), keepempty)
end
function split(s::AbstractString, pattern=_absent; options...)
    (; splitter, limit, keepempty) = parts = eachsplit(s, pattern; options...)
    is_plain = splitter isa _Text ? splitter != "" : splitter === isspace && isascii(s)
    is_plain && limit <= 0 || return _lazily(collect, parts)::Vector{_Span}
    separator = _piece(splitter isa _Text ? splitter : "")
    return _native(:text_split, Vector{_Span}, _vector(_Span, 0, 4), _span(s), separator, keepempty)
end

function rsplit(s::AbstractString, pattern=_absent; options...)
    (; splitter, limit, keepempty) = eachsplit(s, pattern; options...)
    splitter isa _Text || _predicate(splitter)
    parts, stop = _Span[], ncodeunits(s) + 1
    while stop > 1 && length(parts) != limit - 1
        i, after = _search_back(splitter, s, stop - 1)
        splitter == "" && (i = after = prevind(s, stop)) == 1 && break
        i == 0 && break
        (after < stop || keepempty) && push!(parts, _between(s, after, stop))
        stop = i
    end
    return reverse!(stop > 1 || keepempty ? push!(parts, _between(s, 1, stop)) : parts)
end

function replace(io::IO, s::AbstractString, rules::Pair...; options...)
    print(io, replace(s, rules...; options...))
    return io
end
function replace(s::AbstractString, rules::Pair...; count::Integer=typemax(Int))
    isempty(rules) && return String(s)
    count >= 0 || throw(DomainError(count, "`count` must not be negative"))
    # The parts of a split can take 24 times the room of their text, so a long text is not split.
    if rules isa Tuple{Pair{<:_Text,<:_Text}} && rules[1].first != "" && count == typemax(Int) &&
        ncodeunits(s) <= 1 << 16
        return join(split(s, rules[1].first), rules[1].second)
    end
    io = IOBuffer()
    start = 1
    # Each rule's next match is kept, so the text is searched once for each rule.
    matches = map(rule -> _search(rule.first, s, 1), rules)
    for _ in 1:count
        chosen = _earliest(matches)
        i, after = matches[chosen]
        i == 0 && break
        pattern, new = rules[chosen]
        found() = pattern isa AbstractString ? _between(s, i, after) : s[i]
        print(io, _between(s, start, i), new isa Function ? new(found()) : new)
        start = after
        i > ncodeunits(s) && break
        matches = _next_matches(s, rules, matches, after > i ? after : nextind(s, i))
    end
    print(io, _between(s, start))
    return String(take!(io))
end

function _next_matches(s, rules, matches, from::Int)
    return map((rule, old) -> 0 < old[1] < from ? _search(rule.first, s, from) : old, rules, matches)
end

function _earliest(matches)
    nfields(matches) == 1 && return 1
    return argmin(map(match -> match[1] == 0 ? typemax(Int) : match[1], matches))
end
