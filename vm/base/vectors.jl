# Making, indexing and copying vectors.
#
# Only checked builtins and natives touch a vector's storage, so a race gives at worst an error.
# Any other AbstractVector needs just `size` and `getindex`.

# What a dotted comparison gives. It is not packed: only its name sets it apart.
struct BitVector <: AbstractArray{Bool,1}
    bits::Vector{Bool}
    BitVector(bits::Vector{Bool}) = new(bits)
end
BitVector(items=()) = BitVector(collect(Bool, items))
BitVector(::UndefInitializer, n::Integer) = BitVector(_undefined(Bool, n))
trues(n::Integer) = BitVector(fill(true, n))
falses(n::Integer) = BitVector(undef, n)

const _Growable = Union{Vector,BitVector}
_storage(v) = v isa BitVector ? v.bits : v

@inline function _undefined(::Type{T}, n::Integer) where {T}
    n >= 0 || throw(ArgumentError("invalid array size"))
    return _vector(T, Int64(n), Int64(n))
end

Array{T,1}() where {T} = _vector(T, 0, 0)
Array{T,1}(::UndefInitializer, n::Integer) where {T} = _undefined(T, n)
Array{T,1}(::Nothing, n::Integer) where {T} = fill!(_undefined(T, n), nothing)
Array{T,1}(items::AbstractArray) where {T} = collect(T, items)

# The forms that leave out a parameter: `Vector(1:3)`, `Array{Int}(undef, 3)`.
(::Type{A})() where {A<:DenseArray} = _vector(eltype(A), 0, 0)
function (::Type{A})(::UndefInitializer, sizes...) where {A<:DenseArray}
    return _undefined(eltype(A), _only_size(sizes...))
end
function (::Type{A})(items::AbstractArray) where {A<:DenseArray}
    return collect(eltype(A) === Any ? eltype(items) : eltype(A), items)
end

_only_size(n::Integer) = n
_only_size(sizes::Tuple) = _only_size(sizes...)
_only_size(r::AbstractUnitRange) = length(r)
_only_size(::Integer, ::Integer, ::Integer...) = _refuse_matrix()

vect() = _vector(Any, 0, 0)
@inline function vect(xs...)
    return _literal(xs isa Tuple{Vararg{typeof(xs[1])}} ? typeof(xs[1]) : promote_typeof(xs...), xs)
end
@inline getindex(::Type{T}, xs...) where {T} = _literal(T, xs)

@inline function _literal(::Type{T}, xs::Tuple) where {T}
    v = _vector(T, 0, nfields(xs))
    return _fold_in(push!, v, xs)
end

function zeros(::Type{T}, sizes...) where {T}
    v = _undefined(T, _only_size(sizes...))
    return T <: _Machine && _is_concrete(T) ? v : fill!(v, zero(T))
end
zeros(sizes::Union{Integer,Tuple}...) = zeros(Float64, sizes...)
ones(::Type{T}, sizes...) where {T} = fill!(_undefined(T, _only_size(sizes...)), one(T))
ones(sizes::Union{Integer,Tuple}...) = ones(Float64, sizes...)
fill(x, sizes...) = fill!(_undefined(typeof(x), _only_size(sizes...)), x)
zero(v::AbstractVector) = zeros(eltype(v), length(v))

similar(v::AbstractVector, n::Union{Integer,Tuple}=length(v)) = similar(v, eltype(v), n)
function similar(v::AbstractVector, ::Type{T}, n=length(v)) where {T}
    v isa BitVector && T === Bool && return BitVector(undef, _only_size(n))
    return _undefined(T, _only_size(n))
end
similar(::Type{Vector{T}}, sizes...) where {T} = _undefined(T, _only_size(sizes...))
empty(v::AbstractVector, ::Type{T}=eltype(v)) where {T} = similar(v, T, 0)

function fill!(v::AbstractVector, x)
    value = convert(eltype(v), x)
    n = length(v)
    done = v isa Vector ? min(n, 8) : n
    for i in 1:done
        v[i] = value
    end
    while done < n
        copyto!(v, done + 1, v, 1, min(done, n - done))
        done *= 2
    end
    return v
end

# Shape.

length(v::Array) = _length(v)
length(v::AbstractArray) = size(v)[1]
size(v::_Growable) = (_length(_storage(v)),)
size(v::AbstractVector, dimension::Integer) = dimension == 1 ? length(v) : 1
ndims(::Union{AbstractVector,Type{<:AbstractVector}}) = 1
eltype(::Type{<:AbstractArray{T}}) where {T} = T
isempty(v::AbstractArray) = length(v) == 0
firstindex(::Union{AbstractVector,Tuple,NamedTuple,Pair,Number,AbstractString}) = 1
lastindex(v::AbstractVector) = length(v)
keys(v::AbstractVector) = _new(OneTo{Int}, length(v))
eachindex(items) = keys(items)
function eachindex(a::AbstractVector, b::AbstractVector, others...)
    _same_length(a, b)
    return eachindex(b, others...)
end
axes(v::Union{AbstractVector,Tuple}) = (keys(v),)
axes(v::Union{AbstractVector,Tuple}, dimension::Integer) = dimension == 1 ? keys(v) : OneTo(1)
vec(v::AbstractVector) = v
stride(v::Vector, dimension::Integer) = dimension == 1 ? 1 : length(v)
strides(::Vector) = (1,)
nextind(::Union{AbstractVector,Tuple}, i::Integer) = i + 1
prevind(::Union{AbstractVector,Tuple}, i::Integer) = i - 1

abstract type IndexStyle end
struct IndexLinear <: IndexStyle end

function _same_length(a, b)
    length(a) == length(b) ||
        throw(DimensionMismatch("lengths $(length(a)) and $(length(b)) differ"))
    return length(a)
end

checkbounds(::Type{Bool}, v, i::Integer) = 1 <= i <= lastindex(v)
function checkbounds(::Type{Bool}, v, indices::AbstractVector)
    eltype(indices) === Bool && return length(indices) == length(v)
    ends = indices isa AbstractRange ? (first(indices), last(indices)) : indices
    return isempty(indices) || all(i -> checkbounds(Bool, v, i), ends)
end
checkbounds(v, indices) = checkbounds(Bool, v, indices) ? nothing : throw(_bounds_error(v, indices))

function isassigned(v::AbstractVector, i::Integer)
    return checkbounds(Bool, v, i) &&
        (!(v isa Vector) || _native(:vector_is_assigned, Bool, v, Int64(i)))
end

# Indexing.

@inline iterate(v::Array, i::Int=1) = i <= _length(v) ? (_get(v, i), i + 1) : nothing
@inline iterate(v::AbstractArray, i=1) = i <= length(v) ? (v[i], i + 1) : nothing

_index(i::Integer) = i isa Bool ? throw(ArgumentError("invalid index: $i of type Bool")) : Int64(i)
_index(i) = throw(ArgumentError("invalid index: $(repr(i)) of type $(typeof(i))"))

getindex(v::Array, i::Int) = _get(v, i)
getindex(v::_Growable, i::Union{Real,Nothing,Char,Symbol,String}) = _get(_storage(v), _index(i))
getindex(v::AbstractVector, i) = i isa Int ? throw(MethodError(getindex, (v, i))) : v[_index(i)]
getindex(v::AbstractVector, ::Colon) = copy(v)
function getindex(v::Array{T,1}, r::UnitRange{Int}) where {T}
    count = length(r)
    count == 0 || (1 <= r.start && r.stop <= _length(v)) || throw(_bounds_error(v, r))
    part = _vector(T, count, count)
    _native(:vector_copy, Nothing, part, 1, v, r.start, count)
    return part
end
function getindex(v::AbstractVector, indices::AbstractVector)
    checkbounds(v, indices)
    eltype(indices) === Bool && return v[findall(indices)]
    result = similar(v, length(indices))
    if indices isa AbstractUnitRange
        return copyto!(result, 1, v, Int64(first(indices)), length(result))
    end
    for i in eachindex(result)
        result[i] = v[indices[i]]
    end
    return result
end
get(f::Callable, v::AbstractVector, i::Integer) = checkbounds(Bool, v, i) ? v[i] : f()
getindex(v::AbstractVector, ::Union{Integer,Colon}, ::Union{Integer,Colon}) = _refuse_matrix()
get(v::AbstractVector, i::Integer, default) = checkbounds(Bool, v, i) ? v[i] : default

@inline setindex!(v::Array{T,1}, x, i::Int) where {T} = (_set!(v, _convert(T, x), i); v)
@inline function setindex!(v::_Growable, x, i::Real)
    _set!(_storage(v), _convert(eltype(v), x), _index(i))
    return v
end
function setindex!(v::AbstractVector, x, i)
    return i isa Int ? throw(MethodError(setindex!, (v, x, i))) : setindex!(v, x, _index(i))
end
setindex!(v::AbstractVector, xs, ::Colon) = setindex!(v, xs, eachindex(v))
function setindex!(v::AbstractVector, xs, indices::AbstractVector)
    xs isa AbstractVector || throw(ArgumentError("indexed assignment of a single value needs `.=`"))
    checkbounds(v, indices)
    eltype(indices) === Bool && return setindex!(v, xs, findall(indices))
    count = _same_length(xs, indices)
    indices isa AbstractUnitRange && return copyto!(v, Int64(first(indices)), xs, 1, count)
    source = xs === v ? copy(xs) : xs
    for i in 1:count
        v[indices[i]] = source[i]
    end
    return v
end

# Copying.

copy(v::AbstractVector) = copyto!(similar(v), v)
copy(x::Number) = x
copy!(to::AbstractVector, from::AbstractVector) = copyto!(resize!(to, length(from)), from)
copyto!(to::AbstractVector, from) = copyto!(to, 1, from)
function copyto!(to::AbstractVector, at::Integer, from)
    source = from isa AbstractVector ? from : collect(from)
    return copyto!(to, at, source, 1, length(source))
end
function copyto!(to::AbstractVector, at::Integer, from::AbstractVector, start::Integer,
    count::Integer)
    count == 0 && return to
    count > 0 || throw(ArgumentError("tried to copy n=$count elements"))
    if to isa _Growable && typeof(to) === typeof(from)
        _native(:vector_copy, Nothing, _storage(to), Int64(at), _storage(from), Int64(start),
            Int64(count))
        return to
    end
    checkbounds(to, at:at+count-1)
    for i in 0:count-1
        to[at+i] = from[start+i]
    end
    return to
end

_part(x) = x isa AbstractVector ? x : (x,)
_part_type(x) = x isa AbstractVector ? eltype(x) : typeof(x)

vcat() = Any[]
function vcat(parts...)
    T = _promote_parts(parts)
    count = _fold_in((n, part) -> n + Int64(length(_part(part))), 0, parts)
    result = parts isa Tuple{Vararg{BitVector}} ? BitVector() : _vector(T, 0, count)
    _fold_in((v, part) -> append!(v, _part(part)), result, parts)
    return result
end
@inline function _promote_parts(parts)
    nfields(parts) > 32 && return mapfoldl(_part_type, promote_type, parts)
    parts isa Tuple{} && return Union{}
    return promote_type(_part_type(parts[1]), _promote_parts(tail(parts)))
end

function repeat(v::AbstractVector, count::Integer=1; inner::Integer=1, outer::Integer=1)
    result = empty(v)
    for _ in 1:count*outer, x in v, _ in 1:inner
        push!(result, x)
    end
    return result
end

reverse(v::AbstractVector, bounds::Integer...) = reverse!(copy(v), bounds...)
function reverse!(v::AbstractVector, low::Integer=1, high::Integer=length(v))
    i, j = Int64(low), Int64(high)
    while i < j
        v[i], v[j] = v[j], v[i]
        i += 1
        j -= 1
    end
    return v
end

circshift(v::AbstractVector, shift::Integer) = v[[mod1(i - shift, length(v)) for i in eachindex(v)]]
circshift!(v::AbstractVector, shift::Integer) = copyto!(v, circshift(v, shift))
permute!(v::AbstractVector, order::AbstractVector) = copyto!(v, v[order])
invpermute!(v::AbstractVector, order::AbstractVector) = setindex!(v, v, order)
isperm(order) = sort!(collect(order)) == 1:length(order)
function invperm(order::AbstractVector)
    isperm(order) || throw(ArgumentError("argument is not a permutation"))
    return setindex!(similar(order), eachindex(order), order)
end

# Comparison and arithmetic.

function _all_pairs(f, a::AbstractVector, b::AbstractVector)
    length(a) == length(b) || return false
    for i in eachindex(a)
        f(a[i], b[i]) || return false
    end
    return true
end
==(a::AbstractVector, b::AbstractVector) = _all_pairs(==, a, b)
isequal(a::AbstractVector, b::AbstractVector) = _all_pairs(isequal, a, b)
function isless(a::AbstractVector, b::AbstractVector)
    for i in 1:min(length(a), length(b))
        isequal(a[i], b[i]) || return isless(a[i], b[i])
    end
    return length(a) < length(b)
end
iszero(v::AbstractVector) = all(iszero, v)

+(a::AbstractVector, b::AbstractVector) = [a[i] + b[i] for i in 1:_same_length(a, b)]
-(a::AbstractVector, b::AbstractVector) = [a[i] - b[i] for i in 1:_same_length(a, b)]
+(v::AbstractVector) = v
-(v::AbstractVector) = map(-, v)
*(x::Number, v::AbstractVector) = map(y -> x * y, v)
*(v::AbstractVector, x::Number) = map(y -> y * x, v)
/(v::AbstractVector, x::Number) = map(y -> y / x, v)
+(a::Vector{Float64}, b::Vector{Float64}) = (_same_length(a, b); a .+ b)
-(a::Vector{Float64}, b::Vector{Float64}) = (_same_length(a, b); a .- b)
*(x::Union{Float64,Int64}, v::Vector{Float64}) = x .* v
*(v::Vector{Float64}, x::Union{Float64,Int64}) = v .* x
/(v::Vector{Float64}, x::Union{Float64,Int64}) = v ./ x
\(x::Number, v::AbstractVector) = v / x
float(v::AbstractVector) = map(float, v)
diff(v::AbstractVector) = [v[i+1] - v[i] for i in 1:length(v)-1]
adjoint(::AbstractVector) = _refuse_matrix()
