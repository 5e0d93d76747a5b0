# Facts about types and objects.

isbitstype(::Type{T}) where {T} = _is_plain(T)
isbits(x) = _is_plain(typeof(x))
isconcretetype(::Type{T}) where {T} = _is_concrete(T)
isabstracttype(::Type{T}) where {T} = _is_abstract(T)
ismutabletype(::Type{T}) where {T} = _is_mutable(T)
ismutable(x) = x isa Union{String,Symbol} || _is_mutable(typeof(x))
isprimitivetype(::Type{T}) where {T} = T <: Union{_Machine,Char,Ptr} && _is_concrete(T)
isstructtype(::Type{T}) where {T} = !(T isa Union || _is_abstract(T) || isprimitivetype(T))
issingletontype(::Type{T}) where {T} = _is_plain(T) && _type_size(T) == 0
supertype(::Type{T}) where {T} = _supertype(T)

typejoin() = Union{}
typejoin(::Type{T}) where {T} = T
typejoin(::Type{A}, ::Type{B}) where {A,B} = A <: B ? B : B <: A ? A : _type_join(A, B)
typejoin(A, B, C, others...) = typejoin(typejoin(A, B), C, others...)
uniontypes(::Type{T}) where {T} = Any[_members(T)...]

nameof(::Type{T}) where {T} = _type_name(T)
nameof(f::Function) = _type_name(typeof(f))
_is_declared_function(f) = _native(:is_declared_function, Bool, _boxed(typeof(f)))

hasmethod(f, types::Tuple) = hasmethod(f, Tuple{types...})
function hasmethod(f, ::Type{T}) where {T<:Tuple}
    return _native(:has_method, Bool, _boxed(Tuple{_callee_type(f),_type_parameters(T)...}))
end

fieldcount(::Type{T}) where {T} = _field_count(T)
fieldnames(::Type{T}) where {T} = T <: Tuple ? ntuple(identity, _field_count(T)) : _field_names(T)
fieldname(::Type{T}, i::Integer) where {T} = fieldnames(T)[i]
fieldoffset(::Type{T}, i::Integer) where {T} = UInt64(_field_offset(T, Int64(i)))
@inline function fieldtypes(::Type{T}) where {T}
    return T <: Tuple ? _type_parameters(T) : ntuple(i -> fieldtype(T, i), _field_count(T))
end
hasfield(::Type{T}, name::Symbol) where {T} = name in _field_names(T)
propertynames(x) = fieldnames(typeof(x))
hasproperty(x, name::Symbol) = name in propertynames(x)

@inline function getproperty(T::Type, name::Symbol)
    name === :parameters && return _type_parameters(T)
    name === :types && return fieldtypes(T)
    return _refuse("the field `$name` of a type is not supported; use nameof or supertype")
end

@inline function sizeof(::Type{T}) where {T}
    _is_concrete(T) && !(T <: Union{String,Symbol}) || error("$T does not have a definite size.")
    return _type_size(T)
end
sizeof(x) = x isa Symbol ? _length(x) : x isa AbstractString ? ncodeunits(x) : _type_size(typeof(x))
sizeof(v::Union{Vector,CodeUnits}) = length(v) * elsize(v)
elsize(v::AbstractVector) = elsize(typeof(v))
function elsize(::Type{<:AbstractArray{T}}) where {T}
    return _is_concrete(T) && !_is_mutable(T) && !(T <: Union{String,Symbol}) ? _type_size(T) : 8
end
datatype_alignment(::Type{T}) where {T} = _type_alignment(T)
