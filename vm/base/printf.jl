# Printf. printf.c does the formatting.

macro Printf.sprintf(format, arguments...)
    _sprintf(format, arguments...)
end
macro Printf.printf(arguments...)
    _printf(arguments...)
end

_printf(format::String, arguments...) = _printf(stdout, format, arguments...)
_printf(io::IO, format::String, arguments...) = print(io, _sprintf(format, arguments...))
_sprintf(format::String, arguments...) = _native(:format, String, format, _boxed(arguments))

struct Printf.Format
    text::String
end
Printf.format(format::Printf.Format, arguments...) = _sprintf(format.text, arguments...)
Printf.format(io::IO, format::Printf.Format, arguments...) = _printf(io, format.text, arguments...)

# printf.c calls these for `%s` and `%c`.
_plain_string(x) = String(string(x))::String
_repr_string(x) = repr(x)::String
_first_character(x) = string(Char(first(x)))::String
