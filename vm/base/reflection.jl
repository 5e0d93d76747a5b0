# Facts about types and objects.

isbitstype(T) = T isa Type && _is_plain(T)
isbits(x) = _is_plain(typeof(x))
isconcretetype(T) = T isa Type && _is_concrete(T)
isabstracttype(T) = T isa Type && _is_abstract(T)
const _MutableInJulia = Union{String,Symbol,DataType,BitVector,IdDict}
ismutabletype(T) = T isa Type && (_is_mutable(T) || T !== Union{} && T <: _MutableInJulia)
ismutable(x) = ismutabletype(typeof(x))
isprimitivetype(T) = isconcretetype(T) && T <: Union{_Machine,Char,Ptr,Enum}
isstructtype(T) = T isa Type && !(T isa Union || _is_abstract(T) || isprimitivetype(T))
issingletontype(T) = isbitstype(T) && _type_size(T) == 0
supertype(::Type{T}) where {T} = _supertype(T)

typejoin() = Union{}
typejoin(T) = T
typejoin(a, b) = a === b ? a : Any
typejoin(::Type{A}, ::Type{B}) where {A,B} = A <: B ? B : B <: A ? A : _type_join(A, B)
typejoin(A, B, C, others...) = typejoin(typejoin(A, B), C, others...)
uniontypes(T) = T isa Union ? Any[_union_members(T)...] : Any[T]

nameof(::Type{T}) where {T} = _is_in_library(T) ? _without_modules(_type_name(T)) : _type_name(T)
nameof(f::Function) = nameof(typeof(f))
# The library has no modules, so a name such as `Threads.Atomic` holds its module's too.
function _without_modules(name::Symbol)
    text = String(name)
    return isletter(text[1]) ? Symbol(text[something(findlast('.', text), 0)+1:end]) : name
end
_is_declared_function(f) = _native(:is_declared_function, Bool, _boxed(typeof(f)))

hasmethod(f, types::Union{Tuple,AbstractVector}) = hasmethod(f, Tuple{map(T -> T::Type, types)...})
function hasmethod(f, types, keywords::Tuple{Vararg{Symbol}})
    isempty(keywords) || _refuse("`hasmethod` cannot ask about keywords; call the function in a `try`")
    return hasmethod(f, types)
end
function hasmethod(f, ::Type{T}) where {T<:Tuple}
    return _native(:has_method, Bool, _boxed(Tuple{_callee_type(f),_type_parameters(T)...}))
end

@inline function fieldcount(::Type{T}) where {T}
    (T isa Union || _is_abstract(T)) && throw(ArgumentError("$T has no definite number of fields"))
    return T <: Union{Array,Enum} ? 0 : nfields(_field_names(T))
end
@inline function fieldnames(::Type{T}) where {T}
    return fieldcount(T) == 0 ? () : T <: Tuple ? ntuple(identity, fieldcount(T)) : _field_names(T)
end
function fieldname(::Type{T}, i::Integer) where {T}
    T <: Tuple && return fieldnames(T)[i]
    i isa Int || throw(MethodError(fieldname, (T, i)))
    return 1 <= i <= fieldcount(T) ? fieldnames(T)[i] : throw(ArgumentError("$T has no field $i"))
end
fieldoffset(::Type{T}, i::Integer) where {T} = UInt64(_field_offset(T, Int64(i)))
@inline function fieldtypes(::Type{T}) where {T}
    return T <: Tuple ? _type_parameters(T) : ntuple(i -> fieldtype(T, i), fieldcount(T))
end
hasfield(::Type{T}, name::Symbol) where {T} = name in (T isa Union ? fieldnames(T) : _field_names(T))
propertynames(x) = fieldnames(typeof(x))
propertynames(x, private::Bool) = propertynames(x)
hasproperty(x, name::Symbol) = name in propertynames(x)

@inline function getproperty(T::Type, name::Symbol)
    name === :parameters && return _type_parameters(T)
    name === :types && return fieldtypes(T)
    return _refuse("the field `$name` of a type is not supported; use nameof or supertype")
end

@inline function sizeof(::Type{T}) where {T}
    (_is_concrete(T) || !_has_julia_layout(T)) && !(T <: Union{String,Symbol}) || error("$T does not have a definite size.")
    return _type_size(T)
end
sizeof(x) = x isa Symbol ? _length(x) : x isa AbstractString ? ncodeunits(x) : _type_size(typeof(x))
sizeof(v::Union{Vector,CodeUnits,ReinterpretArray}) = length(v) * elsize(v)
sizeof(v::BitVector) = 8 * cld(length(v), 64)
elsize(v::AbstractVector) = elsize(typeof(v))
elsize(::Type{<:Union{DenseArray{T},ReinterpretArray{T}}}) where {T} = _stride(T)
function datatype_alignment(::Type{T}) where {T}
    return _is_concrete(T) ? _type_alignment(T) : throw(UndefRefError())
end
