# Making, copying and comparing vectors.
#
# Only checked builtins and natives touch a vector's storage, so a race gives at worst an error.
# Any other AbstractVector needs just `size` and `getindex`.

# What a dotted comparison gives. It is not packed: only its name sets it apart.
struct BitVector <: AbstractArray{Bool,1}
    bits::Vector{Bool}
    BitVector(bits::Vector{Bool}) = new(bits)
end
function BitVector(items=())
    IteratorSize(items) isa HasShape{0} && throw(DimensionMismatch("a BitVector has one dimension"))
    return BitVector(collect(Bool, items))
end
BitVector(::UndefInitializer, n::Union{Integer,Tuple{Integer}}) = falses(n)
trues(sizes::_Size...) = BitVector(ones(Bool, sizes...))
falses(sizes::_Size...) = BitVector(zeros(Bool, sizes...))
const _Shift = Union{Int64,UInt64}
<<(v::BitVector, n::_Shift) = BitVector(get(v, i + Int64(n), false) for i in eachindex(v))
>>(v::BitVector, n::_Shift) = v << -Int64(n)
>>>(v::BitVector, n::_Shift) = v >> n

const _Growable = Union{Vector,BitVector}
_storage(v) = v isa BitVector ? v.bits : v

@inline function _undefined(::Type{T}, n::Integer) where {T}
    n >= 0 || throw(ArgumentError("invalid array size"))
    v = _vector(T, Int64(n), Int64(n))
    return _starts_as_nothing(T) ? fill!(v, nothing) : v
end

# Julia stores a union of plain types in place, where a new element reads as the first of them.
@inline function _starts_as_nothing(::Type{T}) where {T}
    return T isa Union && Nothing <: T && all(isbitstype, _union_members(T))
end

Array{T,1}() where {T} = _vector(T, 0, 0)
Array{T,1}(::UndefInitializer, n::Integer) where {T} = _undefined(T, n)
Array{T,1}(::Nothing, n::Integer) where {T} = fill!(_undefined(T, n), nothing)
Array{T,1}(items::AbstractArray) where {T} = collect(T, items)

# The forms that leave out a parameter: `Vector(1:3)`, `Array{Int}(undef, 3)`.
(::Type{A})() where {A<:Vector} = _vector(eltype(A), 0, 0)
function (::Type{A})(::UndefInitializer, sizes::Union{Integer,Tuple}...) where {A<:Array}
    return _undefined(eltype(A), _only_size(sizes...))
end
function (::Type{A})(items::AbstractArray) where {A<:Array}
    return collect(eltype(A) === Any ? eltype(items) : eltype(A), items)
end

const _Size = Union{Integer,OneTo,Tuple{Vararg{Union{Integer,OneTo}}}}

_only_size() = _refuse_no_dimensions()
_only_size(n::Integer) = n
_only_size(sizes::Tuple) = _only_size(sizes...)
_only_size(r::OneTo) = length(r)
_only_size(::_Size, ::_Size, ::_Size...) = _refuse_matrix()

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
zeros(sizes::_Size...) = zeros(Float64, sizes...)
ones(::Type{T}, sizes...) where {T} = fill!(_undefined(T, _only_size(sizes...)), one(T))
ones(sizes::_Size...) = ones(Float64, sizes...)
fill(x, sizes...) = fill!(_undefined(typeof(x), _only_size(sizes...)), x)
zero(v::AbstractVector) = eltype(v) <: Number ? fill!(similar(v), zero(eltype(v))) : map(zero, v)

# Each form ends in the one with `Dims`, which is the one that a program defines for its own type.
similar(v::AbstractVector, ::Type{T}=eltype(v)) where {T} = similar(v, T, length(v))
similar(v::AbstractVector, size::_Size, others::_Size...) = similar(v, eltype(v), size, others...)
function similar(v::AbstractVector, ::Type{T}, size::_Size, others::_Size...) where {T}
    return similar(v, T, (Int64(_only_size(size, others...)),))
end
function similar(v::AbstractVector, ::Type{T}, size::Dims) where {T}
    return v isa BitVector && T === Bool ? falses(size) : _undefined(T, _only_size(size))
end
similar(::Type{A}, sizes::_Size...) where {A<:_Growable} = A(undef, _only_size(sizes...))
empty(v::AbstractVector, ::Type{T}=eltype(v)) where {T} = similar(v, T, 0)

function fill!(v::AbstractVector, x)
    value = convert(eltype(v), x)
    done = v isa Vector ? min(length(v), 8) : length(v)
    for i in 1:done
        v[i] = value
    end
    return _repeat_start!(v, done)
end

# Fills the rest of `v` with copies of its first `done` elements.
@inline function _repeat_start!(v, done::Int)
    while done < length(v)
        copyto!(v, done + 1, v, 1, min(done, length(v) - done))
        done *= 2
    end
    return v
end

# Copying.

copy(v::AbstractVector) = _mutable_copy(v)
copy(x::Number) = x
function copy!(to::AbstractVector, from::AbstractVector)
    return copyto!(length(to) == length(from) ? to : resize!(to, length(from)), from)
end
function copyto!(to::AbstractVector, from)
    all = _as_vector(from)
    from isa AbstractVector || length(all) <= length(to) ||
        throw(ArgumentError("the destination has fewer elements than the source"))
    return copyto!(to, 1, all)
end
function copyto!(to::AbstractVector, at::Integer, from)
    all = _as_vector(from)
    return copyto!(to, at, all, 1, length(all))
end
_as_vector(items) = items isa AbstractVector ? items : collect(_flat(items))
function copyto!(to::AbstractVector, at::Integer, from, start::Integer, count::Integer...)
    if !(from isa AbstractVector)
        wanted = Iterators.drop(from, start - 1)
        rest = collect(isempty(count) ? wanted : Iterators.take(wanted, count...))
        isempty(rest) && isempty(count) && throw(ArgumentError("the source has too few elements"))
        return copyto!(to, at, rest, 1, count...)
    end
    checkbounds(from, start)
    return copyto!(to, at, from, start, length(from) - Int64(start) + 1)
end
function copyto!(to::Vector{T}, targets::AbstractRange{I}, from::Vector{T},
    sources::AbstractRange{I}) where {T<:_Float,I<:Integer}
    isempty(targets) && throw(ArgumentError("range must be non-empty"))
    return setindex!(to, from[sources], targets)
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
    T = _promote_parts(Union{}, parts)
    count = _fold_in((n, part) -> n + Int64(length(_part(part))), 0, parts)
    is_packed = T === Bool && parts[1] isa BitVector
    result = is_packed ? BitVector() : _vector(T, 0, count)
    _fold_in((v, part) -> append!(v, _part(part)), result, parts)
    return result
end
@inline function _promote_parts(T, parts)
    nfields(parts) > 32 && return mapfoldl(_part_type, promote_type, parts)
    parts isa Tuple{} && return T
    return _promote_parts(promote_type(T, _part_type(parts[1])), tail(parts))
end

repeat(v::AbstractVector, counts::Integer...) = repeat(v; outer=counts)
function repeat(v::AbstractVector; inner=nothing, outer=nothing)
    inner === nothing && outer === nothing && return v
    each, all = _count(_only_size(something(inner, 1))), _count(_only_size(something(outer, 1)))
    once = each == 1 ? v : v[Int[i for i in eachindex(v) for _ in 1:each]]
    result = similar(v, checked_mul(length(once), all))
    return all == 0 ? result : _repeat_start!(copyto!(result, once), length(once))
end

_mutable_copy(v) = copyto!(similar(v), v)

reverse(v::AbstractVector) = reverse!(_mutable_copy(v))
function reverse(v::AbstractVector, low::Integer, high::Integer=length(v))
    checkbounds(v, 1:Int64(low)-1)
    checkbounds(v, Int64(low):Int64(high))
    checkbounds(v, Int64(high)+1:length(v))
    return reverse!(_mutable_copy(v), low, high)
end
function reverse!(v::AbstractVector, low::Integer=1, high::Integer=length(v))
    i, j = Int64(low), Int64(high)
    if v isa Union{Vector{Int64},Vector{Float64}} && 1 <= i < j <= length(v)
        _native(:vector_reverse, Nothing, v, i, j)
        return v
    end
    while i < j
        v[i], v[j] = v[j], v[i]
        i += 1
        j -= 1
    end
    return v
end

function circshift(v::AbstractVector, shifts)
    shift, others... = (map(Int64, shifts isa Number ? (shifts,) : Tuple(shifts))..., 0)
    isempty(v) || all(iszero, others) || throw(ArgumentError("a vector has only one dimension"))
    n, moved = length(v), mod(shift, max(length(v), 1))
    return copyto!(copyto!(similar(v), 1, v, n - moved + 1, moved), moved + 1, v, 1, n - moved)
end
function circshift!(v::AbstractVector, shift::Integer)
    return isempty(v) || shift % length(v) == 0 ? v : copyto!(v, circshift(v, shift))
end
function circshift!(to::AbstractVector, from, shifts)
    isempty(shifts) && return copyto!(to, from)
    # As in Julia, every shift must be whole, and an empty tuple stands for an empty vector.
    foreach(Integer, shifts)
    return setindex!(to, from === () ? [] : circshift(from, shifts), :)
end
permute!(v::AbstractVector, order::AbstractVector) = setindex!(v, v[order], :)
invpermute!(v::AbstractVector, order::AbstractVector) = setindex!(v, v, order)
function isperm(order)
    order isa Tuple && return all(in(order), keys(order))
    seen = falses(length(order))
    return all(i -> 0 < i <= length(seen) && (seen[i] ⊻= true), order)
end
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

+(a::AbstractVector, b::AbstractVector) = (_same_length(a, b); a .+ b)
-(a::AbstractVector, b::AbstractVector) = (_same_length(a, b); a .- b)
+(v::AbstractVector{<:Number}) = v
+(v::Vector) = map(+, v)
+(v::Vector{<:Number}) = map(+, v)
-(v::AbstractVector) = map(-, v)
*(x::Number, v::AbstractVector) = x .* v
*(v::AbstractVector, x::Number) = v .* x
/(v::AbstractVector, x::Number) = v ./ x
/(::Union{Number,AbstractVector}, ::AbstractVector) = _refuse_matrix()
\(x::Number, v::AbstractVector) = v / x
# The multiple of `a` that is nearest to `b`.
function \(a::AbstractVector, b::AbstractVector)
    _same_length(a, b)
    return iszero(a) ? 0.0 : sum(collect(float(a)) ./ sum(abs2, float(a)) .* b)
end
float(v::AbstractVector) = eltype(v) <: AbstractFloat ? v : collect(float(eltype(v)), v)
real(v::AbstractVector) = eltype(v) <: Real ? v : map(real, v)
conj(v::AbstractVector) = eltype(v) <: Real ? v : map(conj, v)
imag(v::AbstractVector) = eltype(v) <: Real ? zero(v) : map(imag, v)
isreal(v::AbstractVector) = all(isreal, v)
diff(v::AbstractVector) = [v[i+1] - v[i] for i in 1:length(v)-1]
adjoint(::AbstractVector) = _refuse_matrix()
