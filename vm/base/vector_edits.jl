# Growing and shrinking vectors.

@inline push!(v::Array{T,1}, x) where {T} = (_push!(v, _convert(T, x)); v)
push!(v::BitVector, x) = (push!(v.bits, x); v)
push!(items) = items
push!(items, a, b, others...) = _fold_in(push!, items, (a, b, others...))

@inline function resize!(v::_Growable, n::Integer)
    n >= 0 || throw(ArgumentError("new length must be ≥ 0"))
    _native(:vector_resize, Nothing, _storage(v), Int64(n))
    return v
end
empty!(v::_Growable) = resize!(v, 0)
function sizehint!(v::_Growable, n::Integer; first::Bool=false, shrink::Bool=true)
    _native(:vector_reserve, Nothing, _storage(v), max(Int64(n), 0))
    return v
end

@noinline _throw_empty() = throw(ArgumentError("array must be non-empty"))

@inline function pop!(v::_Growable)
    n = _length(_storage(v))
    n == 0 && _throw_empty()
    x = v[n]
    _drop_last!(_storage(v))
    return x
end

@inline function popfirst!(v::_Growable)
    isempty(v) && _throw_empty()
    x = v[1]
    _native(:vector_drop_first, Nothing, _storage(v), 1)
    return x
end

pushfirst!(v::_Growable, xs...) = prepend!(v, xs)
function pushfirst!(v::_Growable, x)
    value = _convert(eltype(v), x)
    _native(:vector_grow_first, Nothing, _storage(v), 1)
    v[1] = value
    return v
end

function append!(v::_Growable, items)
    if items isa AbstractVector && (typeof(items) === typeof(v) || items isa AbstractRange)
        end_of_old, count = length(v), length(items)
        return copyto!(resize!(v, end_of_old + count), end_of_old + 1, items, 1, count)
    end
    for x in items
        push!(v, x)
    end
    return v
end
append!(v::_Growable, a, b, others...) = _fold_in(append!, v, (a, b, others...))

function prepend!(v::_Growable, items)
    added = collect(eltype(v), items)
    _native(:vector_grow_first, Nothing, _storage(v), length(added))
    return copyto!(v, added)
end

# Makes the `count` elements from `at` into `room` elements, by moving those after them.
function _make_room!(v, at::Int, count::Int, room::Int)
    n = length(v)
    room > count && resize!(v, n + room - count)
    copyto!(v, at + room, v, at + count, n - at - count + 1)
    return resize!(v, n + room - count)
end

function insert!(v::_Growable, i::Integer, x)
    1 <= i <= length(v) + 1 || throw(BoundsError(v, i))
    value = _convert(eltype(v), x)
    return setindex!(_make_room!(v, Int64(i), 0, 1), value, i)
end

function deleteat!(v::_Growable, i::Integer)
    checkbounds(v, i)
    i == 1 || return _make_room!(v, Int64(i), 1, 0)
    _native(:vector_drop_first, Nothing, _storage(v), 1)
    return v
end
function deleteat!(v::_Growable, items)
    indices = items isa AbstractVector ? items : collect(Int, items)
    checkbounds(v, indices)
    isempty(indices) && return v
    if indices isa AbstractUnitRange
        return _make_room!(v, Int64(first(indices)), length(indices), 0)
    end
    return keepat!(v, map(!, _mask(v, indices)))
end

function keepat!(v::_Growable, indices)
    checkbounds(v, indices)
    return copy!(v, v[_mask(v, _part(indices))])
end

function _mask(v, indices)
    eltype(indices) === Bool && return indices
    issorted(indices; lt=<=) || throw(ArgumentError("indices must be unique and sorted"))
    mask = zeros(Bool, length(v))
    foreach(i -> mask[i] = true, indices)
    return mask
end

function popat!(v::_Growable, i::Integer)
    x = v[i]
    deleteat!(v, i)
    return x
end
popat!(v::_Growable, i::Integer, default) = checkbounds(Bool, v, i) ? popat!(v, i) : default

splice!(v::_Growable, i::Integer, items=()) = splice!(v, i:i, items)[1]
function splice!(v::_Growable, r::AbstractUnitRange, items=())
    1 <= first(r) <= length(v) + 1 || throw(BoundsError(v, r))
    removed, added = v[r], collect(eltype(v), items)
    copyto!(_make_room!(v, Int64(first(r)), length(r), length(added)), first(r), added)
    return removed
end

function filter(f, v::AbstractVector)
    result = empty(v)
    for x in v
        f(x) && push!(result, x)
    end
    return result
end

function filter!(f, v::AbstractVector)
    kept = 0
    for x in v
        f(x) && (v[kept += 1] = x)
    end
    return resize!(v, kept)
end

map(f, v::BitVector) = (all = map(f, v.bits); all isa Vector{Bool} ? BitVector(all) : all)

function map!(f, to::AbstractVector, sources::AbstractVector...)
    sources isa Tuple{} && return map!(f, to, to)
    for i in 1:min(length(to), map(length, sources)...)
        to[i] = f(map(source -> source[i], sources)...)
    end
    return to
end

clamp!(v::AbstractVector, low, high) = map!(x -> clamp(x, low, high), v, v)

_replacement(x) = x
_replacement(x, rule, others...) = isequal(x, rule.first) ? rule.second : _replacement(x, others...)

replace(f::Callable, v::AbstractVector) = map(f, v)
function replace(items::Union{AbstractDict,AbstractSet}, rules::Pair...)
    return foldl(push!, (_replacement(x, rules...) for x in items); init=empty(items))
end
replace(t::Tuple, rules::Pair...) = map(x -> _replacement(x, rules...), t)
function replace(v::AbstractVector, rules::Pair...; count::Integer=typemax(Int))
    T = promote_type(eltype(v), map(rule -> typeof(rule.second), rules)...)
    return replace!(collect(T, v), rules...; count)
end

replace!(f::Callable, v::AbstractVector) = map!(f, v, v)
function replace!(v::AbstractVector, rules::Pair...; count::Integer=typemax(Int))
    for i in Iterators.take(findall(x -> any(rule -> isequal(x, rule.first), rules), v), count)
        v[i] = _replacement(v[i], rules...)
    end
    return v
end

unique(items) = unique(identity, items)
function unique(f, items)
    all = collect(items)
    seen = Set{f === identity ? eltype(all) : Any}()
    return filter!(x -> !in!(f(x), seen), all)
end
unique!(v::AbstractVector) = copy!(v, unique(v))
unique!(f, v::AbstractVector) = copy!(v, unique(f, v))
allunique(items) = (all = collect(items); length(Set(all)) == length(all))
allunique(f, items) = allunique(Generator(f, items))
function allequal(items)
    next = iterate(items)
    return next === nothing || all(isequal(next[1]), Iterators.rest(items, next[2]))
end
allequal(f, items) = allequal(Generator(f, items))
