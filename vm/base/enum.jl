# Enumerations. `@enum` numbers the members, and passes the lists of them to this template.

abstract type Enum{T<:Integer} end

macro _enum(T, Value, names, values, constants)
    struct T <: Enum{Value}
        value::Value
        T(x::Integer) = new(_checked_member(T, x))
    end
    Base._member_names(::Type{T}) = names
    Base._member_values(::Type{T}) = values
    _check_members(T)
    constants
    nothing
end

function _member_names end
function _member_values end

# Gives the position of the member with this value, or 0.
function _position_of(values::Vector, value)
    for i in 1:length(values)
        values[i] == value && return i
    end
    return 0
end

function _check_members(::Type{T}) where {T}
    values = _member_values(T)
    for i in 1:length(values)
        _position_of(values, values[i]) == i || throw(ArgumentError("enum values are not unique"))
    end
end

function _checked_member(::Type{T}, x::Integer) where {T}
    _position_of(_member_values(T), x) > 0 && return x
    throw(ArgumentError("invalid value for Enum $T: $x"))
end

function _member_name(x::Enum)
    i = _position_of(_member_values(typeof(x)), getfield(x, 1))
    return i == 0 ? Symbol("<invalid #", getfield(x, 1), ">") : _member_names(typeof(x))[i]
end

(::Type{T})(x::Enum) where {T<:Integer} = T === Integer ? getfield(x, 1) : T(getfield(x, 1))
Symbol(x::Enum) = _member_name(x)
instances(::Type{T}) where {T<:Enum} = ([_new(T, value) for value in _member_values(T)]...,)
typemin(::Type{T}) where {T<:Enum} = _new(T, minimum(_member_values(T)))
typemax(::Type{T}) where {T<:Enum} = _new(T, maximum(_member_values(T)))
isless(a::T, b::T) where {T<:Enum} = isless(getfield(a, 1), getfield(b, 1))
print(io::IO, x::Enum) = print(io, _member_name(x))
show(io::IO, x::Enum) = print(io, _member_name(x))
_display(io, x::Enum) = print(io, _member_name(x), "::", typeof(x), " = ", repr(getfield(x, 1)))
function _display(io, ::Type{T}) where {T<:Enum}
    _is_concrete(T) || return show(io, T)
    print(io, "Enum ", T, ':')
    foreach(x -> print(io, '\n', x, " = ", repr(getfield(x, 1))), instances(T))
end
