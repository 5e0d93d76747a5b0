# `show`: each value as Julia writes it on one line.

show(x) = print(repr(x))
repr(x; context=nothing) = sprint(show, x; context)

_type_text(T) = _native(:type_text, String, _boxed(T))
_is_compact(io) = get(io, :compact, false) === true

show(io::IO, x) = _show_fields(io, x)
show(io::IO, ::Nothing) = print(io, "nothing")
show(io::IO, x::Bool) = print(io, x ? "true" : "false")
show(io::IO, n::_SignedBits) = print(io, n)
show(io::IO, n::_UnsignedBits) = print(io, "0x", string(n; base=16, pad=2 * sizeof(n)))
show(io::IO, ::Irrational{name}) where {name} = print(io, name)
show(io::IO, T::Union{Type,TypeVar}) = print(io, _type_text_for(io, T))
function _type_text_for(io, T)
    return _is_compact(io) ? _lazily(_unqualified, _type_text(T))::String : _type_text(T)
end
_unqualified(text) = replace(text, "Base.Iterators." => "", "Base.Threads." => "", "Base." => "")
# A parameter that is a value is shown as that value would be.
function show(io::IO, T::Type{<:Union{Val,MIME}})
    _is_concrete(T) || return print(io, _type_text(T))
    print(io, nameof(T), '{', repr(T.parameters[1]), '}')
end
show(io::IO, ::MIME{name}) where {name} = print(io, "MIME type ", name)
show(io::IO, x::Some) = (print(io, "Some("); show(io, x.value); print(io, ')'))
show(io::IO, ::UndefInitializer) = print(io, "UndefInitializer()")
show(io::IO, ::Colon) = print(io, "Colon()")
function show(io::IO, f::ComposedFunction)
    return f.outer === (!) ? print(io, '!', f.inner) : print(io, f.outer, " ∘ ", f.inner)
end
show(io::IO, f::Function) = _is_declared_function(f) ? print(io, nameof(f)) : _show_fields(io, f)

function show(io::IO, x::_Float)
    text = _native(:float_text, String, Float64(x), x isa Float32, _is_compact(io))
    x isa Float32 || return print(io, text)
    'e' in text && return print(io, replace(text, 'e' => 'f'))
    return print(io, text, _is_compact(io) ? "" : isfinite(x) ? "f0" : "32")
end
show(io::IO, x::_Float, is_untyped::Bool, ::Bool=false) = is_untyped ? print(io, x) : show(io, x)
function print(io::IOContext, x::_Float)
    return print(io, _native(:float_text, String, Float64(x), x isa Float32, _is_compact(io)))
end

# Text.

function _escape(io, c::Char, next::Char, special)
    if c == '\\' || c in special
        print(io, '\\', c)
    elseif '\a' <= c <= '\r' || c == '\e'
        print(io, '\\', c == '\e' ? 'e' : "abtnvfr"[c-'\a'+1])
    elseif c == '\0'
        print(io, '0' <= next <= '7' ? "\\x00" : "\\0")
    elseif isprint(c)
        print(io, c)
    elseif isascii(c) || _is_malformed(c)
        foreach(byte -> print(io, "\\x", string(byte; base=16, pad=2)), codeunits(string(c)))
    else
        # A following hexadecimal digit must not be read as part of the escape.
        wide = codepoint(c) > 0xffff
        pad = isxdigit(next) ? (wide ? 8 : 4) : 2
        print(io, wide ? "\\U" : "\\u", string(codepoint(c); base=16, pad))
    end
end

function escape_string(s::AbstractString, special="\""; keep=())
    isempty(keep) && return _escaped(String(s), special)
    return join(c in keep && !(c in special) ? c : _escaped(string(c), special) for c in s)
end
function escape_string(io::IO, s::AbstractString, special="\""; keep=())
    return isempty(s) ? nothing : print(io, escape_string(s, special; keep))
end
@noinline function _escaped(s::String, special)
    io = _new_buffer(ncodeunits(s) + 8)
    is_usual, start, after = special in ("\"", "\"\$", "'"), 1, 1
    while (i = is_usual ? _skip(s, after, 1, _unescaped) : after) <= ncodeunits(s)
        c, after = _decode(s, i)
        is_usual && !isascii(c) && isprint(c) && continue
        print(io, _between(s, start, i))
        start = after
        _lazily(_escape, io, c, start <= ncodeunits(s) ? _decode(s, start)[1] : ' ', special)
    end
    return start == 1 ? s : String(_append_text!(io.data, _between(s, start)))
end

function unescape_string(io::IO, s::AbstractString, keep=())
    return isempty(s) ? nothing : print(io, unescape_string(s, keep))
end
function unescape_string(s::AbstractString, keep=())
    io = IOBuffer()
    start = 1
    while 0 < (i = _search('\\', s, start)[1]) < ncodeunits(s)
        print(io, _between(s, start, i))
        start = _unescape(io, s, i + 1, keep)
    end
    return String(_append_text!(io.data, _between(s, start)))
end

# Writes what the text after a backslash stands for, and gives the index after that text.
function _unescape(io, s, i::Int, keep)
    c, after = _decode(s, i)
    c in keep && return (print(io, '\\', c); after)
    simple = findfirst(c, "abtnvfre\\\"")
    simple === nothing || return (print(io, "\a\b\t\n\v\f\r\e\\\""[simple]); after)
    is_octal = '0' <= c <= '7'
    most = is_octal ? 3 : c == 'x' ? 2 : c == 'u' ? 4 : c == 'U' ? 8 : 0
    rest = _between(s, is_octal ? i : after)
    digits = join(Iterators.takewhile(is_octal ? in('0':'7') : isxdigit, first(rest, most)))
    isempty(digits) && throw(ArgumentError("invalid escape sequence \\$c"))
    code = parse(UInt32, digits; base=is_octal ? 8 : 16)
    write(io, c in "uU" ? Char(code) : UInt8(code))
    return (is_octal ? i : after) + length(digits)
end

show(io::IO, s::AbstractString) = print(io, '"', _escaped(String(s), "\"\$"), '"')
function show(io::IO, c::Char)
    _is_malformed(c) || return print(io, '\'', _escaped(string(c), "'"), '\'')
    print(io, '\'', join("\\x" * bytes2hex(byte) for byte in codeunits(string(c))), '\'')
end

const _operators = " + - * / \\ ^ % & | ! ~ < > <= >= == != === !== << >> >>> <: >: |> <| \
    => // .. ÷ ∘ ⊻ √ ≤ ≥ ≠ ≈ ∈ ∉ ∪ ∩ ⊆ × ⋅ "
const _syntax_operators = " = += -= *= /= : :: . ... && || -> ? "

_starts_name(c::Char) = isletter(c) || c == '_' || (!isascii(c) && _category(c) in (10, 20, 22))
function _continues_name(c::Char)
    return _starts_name(c) || isdigit(c) || c == '!' || (!isascii(c) && 6 <= _category(c) <= 12)
end

function isidentifier(name::Union{AbstractString,Symbol})
    s = string(name)
    return !isempty(s) && _starts_name(s[1]) && all(_continues_name, s) && s != "true" &&
        s != "false"
end

function show(io::IO, name::Symbol)
    is_among(operators) = !(' ' in String(name)) && occursin(" $name ", operators)
    if name === :(==) || is_among(_syntax_operators)
        print(io, ":(", name, ')')
    elseif isidentifier(name) || is_among(_operators)
        print(io, ':', name)
    else
        print(io, "Symbol(", repr(String(name)), ')')
    end
end

# Containers.

# Calls `f` with an IO that knows the objects being shown, unless `x` is one of them already.
function _show_inside(f, io, x, may_be_circular::Bool)
    may_be_circular || return f(io)
    depth, shown = 1, _shown(io)
    while shown !== nothing
        shown.object === x && return print(io, "#= circular reference @-", depth, " =#")
        # This search takes ever longer, so it gives up about where Julia's stack would.
        depth < 5000 || throw(StackOverflowError())
        depth, shown = depth + 1, shown.outer
    end
    return f(_context(io, _properties(io), _Shown(x, _shown(io))))
end

_may_be_circular(::Type{T}) where {T} = !(_is_plain(T) || T <: Union{AbstractString,Symbol})

function _show_fields(io, x)
    print(io, typeof(x), '(')
    _show_inside(io, x, !_is_plain(typeof(x))) do inner
        for i in 1:nfields(x)
            i > 1 && print(inner, ", ")
            isdefined(x, i) ? show(inner, getfield(x, i)) : print(inner, "#undef")
        end
    end
    print(io, ')')
end

# Whether a reader can tell the type from how its values are written.
function _is_evident(::Type{T}) where {T}
    T === Union{} && return false
    T <: Union{Int,Float64,Char,String,Symbol} && return _is_concrete(T)
    _is_concrete(T) || return false
    T <: Union{Array,AbstractDict} && return _is_evident(eltype(T))
    T <: Union{Tuple,NamedTuple,Pair} && return all(_is_evident, fieldtypes(T))
    return issingletontype(T)
end

# Shows an element of a container whose own text has said that the elements are of type `Known`.
# That lets the element leave out what it would say about its type.
_show_element(io, x, ::Type{Any}) = show(io, x)
function _show_element(io, x, ::Type{Known}) where {Known}
    typeof(x) === Known || (x isa Union{Bool,Float32} && Known == Union{Nothing,typeof(x)}) ||
        return show(io, x)
    x isa Some && return show(io, x.value)
    x isa Set && isempty(x) && return print(io, "Set()")
    x isa Bool && return print(io, Int64(x))
    x isa Float32 && return print(io, replace(sprint(print, x; context=io), 'e' => 'f'))
    x isa Union{Vector,BitVector} && return _show_list(io, x, "", eltype(x))
    x isa Set && return (print(io, "Set("); _show_list(io, x, "", eltype(x)); print(io, ')'))
    x isa Dict && return _show_list(io, x, "Dict", eltype(x))
    x isa Union{Tuple,NamedTuple} && return _show_tuple(io, x, true)
    x isa Pair && return _show_pair(io, x, fieldtypes(Known)...)
    return show(io, x)
end

@noinline function _show_list(io, items, prefix::String, ::Type{Known}) where {Known}
    print(io, prefix, items isa AbstractDict ? '(' : '[')
    _show_inside(io, items, _may_be_circular(eltype(items))) do inner
        i, count = 0, length(items)
        for x in (items isa Vector ? eachindex(items) : items)
            _begin_item(inner, i += 1, count) || continue
            if items isa Vector && !_is_plain(eltype(items)) && !isassigned(items, i)
                print(inner, "#undef")
            else
                _show_element(inner, items isa Vector ? items[i] : x, Known)
            end
        end
    end
    print(io, items isa AbstractDict ? ')' : ']')
end

# Writes what comes before an item, or gives false if the item is left out to save room.
@noinline function _begin_item(io, i::Int, count::Int)
    is_cut = count > 20 && get(io, :limit, false) === true
    is_cut && 10 < i <= count - 10 && return false
    i > 1 && print(io, is_cut && i == count - 9 ? "  …  " : ", ")
    return true
end

# Says what the elements are by the type `Prefix`, or leaves that to them and writes `plain_prefix`.
function _show_collection(io, items, Prefix, plain_prefix)
    T = eltype(items)
    _is_evident(T) || return _show_list(io, items, _type_text(Prefix), T)
    return _show_list(io, items, isempty(items) ? _type_text(Prefix) : plain_prefix,
        items isa AbstractDict ? T : Any)
end

show(io::IO, v::Union{AbstractVector,KeySet,ValueIterator}) = _show_collection(io, v, eltype(v), "")
function show(io::IO, d::AbstractDict)
    return _show_collection(io, d, typeof(d), _before_brace(_type_text_for(io, typeof(d))))
end
@noinline _before_brace(s::String) = (i = findfirst('{', s); i === nothing ? s : s[1:prevind(s, i)])
show(io::IO, e::Iterators.Enumerate) = print(io, "enumerate(", repr(e.itr), ')')
show(io::IO, z::Iterators.Zip) = print(io, "zip(", join(map(repr, z.is), ", "), ')')

function show(io::IO, s::Set)
    isempty(s) && return print(io, typeof(s), "()")
    print(io, "Set(")
    _show_collection(io, s, eltype(s), "")
    print(io, ')')
end

show(io::IO, t::Union{Tuple,NamedTuple}) = _show_tuple(io, t, false)
function _show_tuple(io, t, typed::Bool)
    t isa NamedTuple && isempty(t) && return print(io, "NamedTuple()")
    print(io, '(')
    for i in 1:nfields(t)
        i > 1 && print(io, ", ")
        t isa NamedTuple &&
            print(io, isidentifier(keys(t)[i]) ? keys(t)[i] : "var\"$(keys(t)[i])\"", " = ")
        typed ? _show_element(io, t[i], fieldtype(typeof(t), i)) : show(io, t[i])
    end
    print(io, nfields(t) == 1 ? ",)" : ")")
end

function show(io::IO, p::Pair)
    typeof(p) === Pair{typeof(p.first),typeof(p.second)} || return _show_fields(io, p)
    return _show_pair(io, p, Any, Any)
end

function _show_pair(io, p, First, Second)
    _show_operand(io, p.first, First)
    print(io, _is_compact(io) ? "=>" : " => ")
    _show_operand(io, p.second, Second)
end

function _show_operand(io, x, Known)
    x isa Pair && print(io, '(')
    _show_element(io, x, Known)
    x isa Pair && print(io, ')')
    return nothing
end

function show(io::IO, r::AbstractRange)
    r isa OneTo && return print(io, "Base.OneTo(", r.stop, ')')
    if r isa LinRange
        ends = map(x -> sprint(_show_element, x, eltype(r)), (r.start, r.stop))
        return print(io, "LinRange{", eltype(r), "}(", join(ends, ", "), ", ", repr(r.len), ')')
    end
    r isa AbstractUnitRange && return print(io, repr(first(r)), ':', repr(last(r)))
    if step(r) == 0
        return print(io, "StepRangeLen", (first(r), step(r), length(r)))
    end
    return print(io, repr(first(r)), ':', repr(step(r)), ':', repr(last(r)))
end
