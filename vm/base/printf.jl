# Printf. Integers and text are laid out here; the digits of a float come from the C library.

macro Printf.sprintf(format, arguments...)
    _sprintf(format, arguments...)
end
macro Printf.printf(arguments...)
    _printf(arguments...)
end

_printf(format::String, arguments...) = _printf(stdout, format, arguments...)
_printf(io::IO, format::String, arguments...) = print(io, _sprintf(format, arguments...))
_sprintf(format::String, arguments...) = _format(format, Any[arguments...])

struct Printf.Format
    text::String
end
Printf.format(format::Printf.Format, arguments...) = _sprintf(format.text, arguments...)
Printf.format(io::IO, format::Printf.Format, arguments...) = _printf(io, format.text, arguments...)

mutable struct _FormatReader
    format::String
    position::Int
    arguments::Vector{Any}
    used::Int
end

# One `%...` of a format. A precision of -1 means that it has none.
struct _Conversion
    letter::Char
    flags::String
    width::Int
    precision::Int
end

function _peek(reader::_FormatReader)
    reader.position <= ncodeunits(reader.format) || throw(ArgumentError("the format ends inside a `%`"))
    return Char(codeunit(reader.format, reader.position))
end

function _next_argument(reader::_FormatReader)
    reader.used < length(reader.arguments) || throw(ArgumentError("the format needs more arguments"))
    return reader.arguments[reader.used+=1]
end

function _read_run(reader::_FormatReader, characters::String)
    start = reader.position
    while _peek(reader) in characters
        reader.position += 1
    end
    return reader.format[start:reader.position-1]
end

function _read_number(reader::_FormatReader)::Int
    isempty(_read_run(reader, "*")) || return _next_argument(reader)
    digits = _read_run(reader, "0123456789")
    return isempty(digits) ? 0 : parse(Int, digits)
end

function _read_conversion(reader::_FormatReader)
    flags = _read_run(reader, "-+ 0#")
    width = _read_number(reader)
    precision = isempty(_read_run(reader, ".")) ? -1 : _read_number(reader)
    _read_run(reader, "hlLjzt")
    letter = _peek(reader)
    reader.position += 1
    return _Conversion(letter, width < 0 ? "-" * flags : flags, abs(width), precision)
end

function _format(format::String, arguments::Vector{Any})
    reader = _FormatReader(format, 1, arguments, 0)
    out = IOBuffer()
    while reader.position <= ncodeunits(format)
        byte = codeunit(format, reader.position)
        reader.position += 1
        conversion = byte == UInt8('%') ? _read_conversion(reader) : nothing
        if conversion === nothing || conversion.letter == '%'
            write(out, byte)
        else
            print(out, _converted(conversion, _next_argument(reader))::String)
        end
    end
    reader.used == length(arguments) || throw(ArgumentError("the format needs fewer arguments"))
    return String(take!(out))
end

function _converted(c::_Conversion, x)
    if c.letter == 's' || c.letter == 'c'
        text = c.letter == 'c' ? string(Char(first(x))) : '#' in c.flags ? repr(x) : string(x)
        return _justified(c, c.precision < 0 ? text : String(first(text, c.precision)))
    elseif c.letter == 'p'
        return _justified(c, "0x" * string(UInt64(x); base=16, pad=16))
    elseif c.letter in "diuxXo"
        return x isa AbstractFloat ? _float_text(c, 'f', 0, Float64(x)) : _integer_text(c, x isa Char ? Int(x) : Integer(x))
    end
    c.letter in "fFeEgGaA" || throw(ArgumentError("invalid conversion `%$(c.letter)` in a format"))
    return _float_text(c, c.letter, c.precision, Float64(x))
end

_justified(c::_Conversion, text::String) = '-' in c.flags ? rpad(text, c.width) : lpad(text, c.width)

function _signed_text(c::_Conversion, negative::Bool, prefix::String, digits::String, may_fill::Bool)
    sign = negative ? "-" : '+' in c.flags ? "+" : ' ' in c.flags ? " " : ""
    fills = may_fill && '0' in c.flags && !('-' in c.flags)
    return _justified(c, sign * prefix * (fills ? lpad(digits, c.width - length(sign * prefix), '0') : digits))
end

function _integer_text(c::_Conversion, x::Integer)
    base = c.letter == 'o' ? 8 : c.letter in "xX" ? 16 : 10
    digits = string(x < 0 ? -(x % UInt64) : x % UInt64; base, pad=max(c.precision, 1))
    prefix = !('#' in c.flags) || base == 10 ? "" : base == 8 ? "0" : "0" * c.letter
    return _signed_text(c, x < 0, prefix, c.letter == 'X' ? uppercase(digits) : digits, c.precision < 0)
end

function _float_text(c::_Conversion, letter::Char, precision::Int, x::Float64)
    isfinite(x) || return _signed_text(c, x < 0, "", isnan(x) ? "NaN" : "Inf", false)
    bytes = zeros(UInt8, 320 + max(precision, 6))
    format = string('#' in c.flags ? "%#.*" : "%.*", letter)
    count = @ccall snprintf(bytes::Ptr{UInt8}, length(bytes)::Csize_t, format::Cstring; precision::Cint, abs(x)::Cdouble)::Cint
    # The host's locale may have a decimal comma.
    return _signed_text(c, signbit(x), "", String(replace!(resize!(bytes, count), UInt8(',') => UInt8('.'))), true)
end
