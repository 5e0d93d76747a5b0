# Growing and shrinking vectors.

@inline push!(v::Array{T,1}, x) where {T} = (_push!(v, _convert(T, x)); v)
push!(v::BitVector, x) = (push!(v.bits, x); v)
push!(items::Union{AbstractVector,BitSet}) = items
push!(items, a, b, others...) = _fold_in(push!, items, (a, b, others...))

@inline function resize!(v::_Growable, n::Integer)
    n >= 0 || throw(v isa Vector ? ArgumentError("new length must be ≥ 0") : BoundsError(v, n))
    before = _starts_as_nothing(eltype(v)) ? length(v) : nothing
    _native(:vector_resize, Nothing, _storage(v), Int64(n))
    before === nothing || foreach(i -> v[i] = nothing, before+1:Int64(n))
    return v
end
empty!(v::_Growable) = resize!(v, 0)
function sizehint!(v::_Growable, n::Integer; first::Bool=false, shrink::Bool=true)
    v isa Vector || n isa Int || throw(MethodError(sizehint!, (v, n)))
    _native(:vector_reserve, Nothing, _storage(v), Int64(n), shrink)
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

function append!(v::AbstractVector, items)
    v isa BitVector && !(items isa BitVector) && return append!(v, BitVector(items))
    if v isa _Growable && (typeof(items) === typeof(v) || items isa AbstractRange)
        end_of_old, count = length(v), length(items)
        return copyto!(resize!(v, end_of_old + count), end_of_old + 1, items, 1, count)
    end
    for x in items
        push!(v, x)
    end
    return v
end
append!(v::AbstractVector) = v
append!(v::AbstractVector, a, b, others...) = _fold_in(append!, v, (a, b, others...))

prepend!(v::AbstractVector) = v
prepend!(v::AbstractVector, a, b, others...) = _fold_in(prepend!, v, reverse((a, b, others...)))
function prepend!(v::_Growable, items)
    added = typeof(items) === typeof(v) && items !== v ? items : collect(eltype(v), _flat(items))
    v isa BitVector && items isa Union{_Single,Ref} && throw(MethodError(prepend!, (v, items)))
    _native(:vector_grow_first, Nothing, _storage(v), length(added))
    return copyto!(v, added)
end

# Makes the `count` elements from `at` into `room` elements. It moves those before them or those
# after them, whichever are fewer, so an edit near either end takes constant time.
function _make_room!(v, at::Int, count::Int, room::Int)
    n, growth = length(v), room - count
    before, after = at - 1, n - at - count + 1
    if growth == 0
        return v
    elseif before >= after
        growth > 0 && resize!(v, n + growth)
        copyto!(v, at + room, v, at + count, after)
        return resize!(v, n + growth)
    end
    growth > 0 && _native(:vector_grow_first, Nothing, _storage(v), growth)
    copyto!(v, 1 + max(-growth, 0), v, 1 + max(growth, 0), before)
    growth < 0 && _native(:vector_drop_first, Nothing, _storage(v), -growth)
    return v
end

function insert!(v::_Growable, i::Integer, x)
    1 <= i <= length(v) + 1 || throw(BoundsError(v, i))
    value = _convert(eltype(v), x)
    return setindex!(_make_room!(v, _edited_index(v, i), 0, 1), value, Int64(i))
end
_edited_index(v, i) = v isa BitVector ? Int64(i) : _index(i)

deleteat!(v::_Growable, i::Integer) = (checkbounds(v, i); _make_room!(v, Int64(i), 1, 0))
function deleteat!(v::_Growable, items)
    indices = _listed_indices(items)
    checkbounds(v, indices)
    isempty(indices) && return v
    if eltype(indices) !== Bool && indices == first(indices):last(indices)
        return _make_room!(v, Int64(first(indices)), length(indices), 0)
    end
    return _keep_where!(v, _mask(v, indices), false)
end

function keepat!(v::_Growable, items)
    indices = _listed_indices(items)
    checkbounds(v, indices)
    return _keep_where!(v, _mask(v, indices), true)
end

function _keep_where!(v, mask, wanted::Bool)
    kept = 0
    for i in eachindex(mask)
        mask[i] == wanted && (v[kept += 1] = v[i])
    end
    return resize!(v, kept)
end

_listed_indices(items) = items isa AbstractVector ? items : Int[_index(i) for i in _flat(items)]

function _mask(v, indices)
    eltype(indices) === Bool && return indices
    issorted(indices; lt=<=) || throw(ArgumentError("indices must be unique and sorted"))
    mask = zeros(Bool, length(v))
    foreach(i -> mask[i] = true, indices)
    return mask
end

function popat!(v::Vector, i::Integer)
    x = v[i]
    deleteat!(v, i)
    return x
end
popat!(v::Vector, i::Integer, default) = checkbounds(Bool, v, i) ? popat!(v, i) : default

function splice!(v::_Growable, i::Integer, items=())
    return splice!(v, _edited_index(v, i):Int64(i), items)[1]
end
function splice!(v::_Growable, items)
    v isa BitVector && return splice!(v, items, ())
    indices = _listed_indices(items)
    removed = v[indices]
    deleteat!(v, indices)
    return removed
end
function splice!(v::_Growable, r::AbstractUnitRange{<:Integer}, items)
    v isa Vector || eltype(r) === Int || throw(MethodError(splice!, (v, r, items)))
    added, removed = collect(eltype(v), _flat(items)), v[r]
    v isa Vector && length(items) == 0 && isempty(r) && return removed
    1 <= first(r) <= length(v) + 1 || throw(BoundsError(v, r))
    copyto!(_make_room!(v, Int64(first(r)), length(r), length(added)), first(r), added)
    return removed
end

function filter(f, v::AbstractVector)
    v isa BitVector && return v[collect(Bool, Generator(f, v))]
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
    return kept == length(v) ? v : resize!(v, kept)
end

function map(f, v::BitVector, others::BitVector...)
    all = map(f, v.bits, map(_storage, others)...)
    is_logic = length(others) == 1 && f in (&, |, xor, *, min, max, ==, !=, <, <=, >, >=)
    is_packed = isempty(others) || is_logic
    return all isa Vector{Bool} && is_packed ? BitVector(all) : all
end

function map!(f, to::AbstractVector, sources::AbstractVector...)
    sources isa Tuple{} && return map!(f, to, to)
    for i in 1:min(length(to), map(length, sources)...)
        to[i] = f(map(source -> source[i], sources)...)
    end
    return to
end

clamp!(v::AbstractVector, low, high) = map!(x -> clamp(x, low, high), v, v)

# Replacing. A list of rules stands for the function that applies the first rule that matches.

_replacement(x) = _absent
_replacement(x, rule, others...) = isequal(x, rule.first) ? rule.second : _replacement(x, others...)

# Gives a function that replaces as `new` does, until it has changed `count` elements.
function _limited(new, count)
    left = Ref(Int64(something(count, typemax(Int))))
    left[] >= 0 || throw(DomainError(count, "`count` must not be negative"))
    return function (x)
        y = left[] > 0 ? new(x) : _absent
        y isa _Absent && return x
        left[] -= 1
        return y
    end
end
_changes(f) = x -> (y = f(x); y === x ? _absent : y)

const _Replaceable = Union{AbstractVector,AbstractDict,AbstractSet}

_replaced(new, items::Tuple, T) = map(new, items)
_replaced(new, v::AbstractVector, T) = map!(new, similar(v, T), v)
function _replaced(new, items::Union{AbstractDict,AbstractSet}, T)
    items isa AbstractSet || T <: Pair || throw(MethodError(empty, (items, T)))
    parameters = items isa AbstractSet ? (T,) : _is_concrete(T) ? fieldtypes(T) : (Any, Any)
    result = empty(items, parameters...)
    changes = [(x, new(x)) for x in items]
    # A new key takes the place of an old one that stays.
    foreach(((x, y),) -> x === y && push!(result, x), changes)
    foreach(((x, y),) -> x === y || push!(result, convert(eltype(result), y)), changes)
    return result
end

function replace(f::Callable, items::Union{_Replaceable,Tuple}; count=nothing)
    return _replaced(_limited(_changes(f), count), items, eltype(items))
end
replace(t::Tuple; count=nothing) = t
function replace(items::Union{_Replaceable,Tuple}, rule::Pair, others::Pair...; count=nothing)
    rules = (rule, others...)
    T = promote_type(eltype(items), map(rule -> fieldtype(typeof(rule), 2), rules)...)
    # Where every `nothing` is replaced by something else, none is left.
    if count === nothing && any(isnothing ∘ first, rules) && !any(isnothing ∘ last, rules)
        T = nonnothingtype(T)
    end
    return _replaced(_limited(x -> _replacement(x, rules...), count), items, T)
end

_replace!(new, v::AbstractVector) = map!(new, v, v)
function _replace!(new, items)
    changes = Ref(false)
    result = _replaced(x -> (y = new(x); changes[] |= y !== x; y), items, eltype(items))
    return changes[] ? copy!(items, result) : items
end
function replace!(f::Callable, items::_Replaceable; count=nothing)
    return _replace!(_limited(_changes(f), count), items)
end
function replace!(items::_Replaceable, rules::Pair...; count=nothing)
    return _replace!(_limited(x -> _replacement(x, rules...), count), items)
end

unique(items) = _keep_firsts!(identity, collect(_flat(items)))
unique(f, items) = _keep_firsts!(f, collect(eltype(items), _flat(items)))
function _keep_firsts!(f, v)
    if f === identity && _is_quick_to_search(v)
        kept = 0
        for x in v
            _find_same(x, v) > kept && (v[kept += 1] = x)
        end
        return resize!(v, kept)
    end
    seen = Set{f === identity ? eltype(v) : Any}()
    return filter!(x -> !in!(f(x), seen), v)
end
unique!(items) = isempty(items) ? items : unique!(identity, items)
unique!(f, v::AbstractVector) = length(v) <= 1 ? v : _keep_firsts!(f, v)
function allunique(items)
    items isa Union{AbstractSet,AbstractDict,OrdinalRange} && return true
    seen = Set{_element_type(items)}()
    return !any(x -> in!(x, seen), items)
end
_has_no_two(items) = haslength(items) && length(items) < 2
allunique(f, items) = _has_no_two(items) || allunique(Generator(f, items))
function allequal(items)
    next = iterate(items)
    return next === nothing || all(isequal(next[1]), Iterators.rest(items, next[2]))
end
allequal(f, items) = _has_no_two(items) || allequal(Generator(f, items))
