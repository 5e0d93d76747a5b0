# Dictionaries, which keep their entries in the order of insertion.
#
# A live entry's hash is odd, and a deleted one's is 0. Deleted entries keep their places until the
# Dict is next rebuilt. hash_table.c finds entries by their hashes, and knows the fields below.

abstract type AbstractDict{K,V} end

struct _Entry{K,V}
    hash::UInt64
    key::K
    value::V
end

const _Group = NTuple{5,UInt64} # Eight slots of the table that finds the entries.

mutable struct Dict{K,V} <: AbstractDict{K,V}
    const entries::Vector{_Entry{K,V}}
    room::Int # It is rebuilt before it gets more entries.
    deleted::Int
    floor::Int # No entry before this one is live.
    changing::Bool
    only_group::_Group
    groups::Vector{_Group} # A small Dict has none.
    Dict{K,V}() where {K,V} = new{K,V}(_Entry{K,V}[], 8, 0, 1, false)
end

# Compares its keys with `===`.
struct IdDict{K,V} <: AbstractDict{K,V}
    entries::Dict{_Identity,V}
    IdDict{K,V}() where {K,V} = new{K,V}(Dict{_Identity,V}())
end
struct _Identity
    object::Any
end

Dict{K,V}(entries::Pair...) where {K,V} = _insert_all!(Dict{K,V}(), entries)
Dict{K,V}(entries) where {K,V} = _insert_all!(Dict{K,V}(), entries isa Pair ? (entries,) : entries)
IdDict{K,V}(entries::Pair...) where {K,V} = _insert_all!(IdDict{K,V}(), entries)
IdDict{K,V}(entries) where {K,V} = merge!(IdDict{K,V}(), IdDict(entries))
Dict() = Dict{Any,Any}()
Dict(entries::Pair...) = _table_of(Dict, entries)
Dict(entries) = _table_of(Dict, entries isa Pair ? (entries,) : entries)
IdDict() = IdDict{Any,Any}()
IdDict(entries::Pair...) = _table_of(IdDict, entries)
IdDict(entries) = _table_of(IdDict, entries isa Pair ? (entries,) : entries)

function _table_of(Table, entries)
    T = _element_type(entries)
    if _is_concrete(T) && T <: Union{Pair,Tuple{Any,Any}}
        return _insert_all!(Table{fieldtype(T, 1),fieldtype(T, 2)}(), entries)
    end
    all = collect(Any, _flat(entries))
    entries isa Tuple{Vararg{Pair}} || foreach(_check_entry, all)
    isempty(all) && return Table{Any,Any}()
    joined(i) = mapfoldl(entry -> typeof(entry[i]), promote_typejoin, all)
    if entries isa Tuple && Table === IdDict
        shared(i) = _is_concrete(joined(i)) ? joined(i) : Any
        return _insert_all!(IdDict{shared(1),shared(2)}(), all)
    end
    return _insert_all!(Table{joined(1),joined(2)}(), all)
end

_check_entry(entry) = length(entry) >= 2 || throw(ArgumentError("a dictionary holds pairs"))

function _insert_all!(d, entries)
    if d isa Dict && typeof(entries) === typeof(d) && isempty(d) && entries.room >= d.room &&
        isdefined(entries, :groups) >= isdefined(d, :groups)
        return _alone_in(d) do
            copy!(d.entries, entries.entries)
            isdefined(entries, :groups) && (d.groups = copy(entries.groups))
            d.only_group, d.room = entries.only_group, entries.room
            d.deleted, d.floor = entries.deleted, entries.floor
        end
    end
    _expecting(entries, d) do
        for (key, value) in entries
            d[key] = value
        end
    end
    return d
end

# Makes room for `items` before `fill` adds them, if their number is cheap to know. They may repeat
# one another, so what room an empty table then does not need is given back.
@inline function _expecting(fill, items, d)
    source = items isa Generator ? items.iter : items
    d isa Dict && source isa Union{Vector,AbstractRange,Dict,Set,KeySet} || return fill()
    was_empty = isempty(d) && d.room <= 8
    sizehint!(d, min(length(source), 1 << 16); shrink=false)
    fill()
    was_empty && d.room > 64 + 8 * length(d) && sizehint!(d, length(d))
end

# The search for a text hashes it by itself.
@inline function _early_hash(::Dict{K}, key) where {K}
    return (K === String || K === _Span) && key isa Union{String,_Span} ? nothing : hash(key)::UInt64
end

# Gives `f(key)`. A key of unknown type most likely has the table's, and is then used with that type.
# The two calls read alike, but only the first is compiled for a `K`.
@inline function _as_key(f, ::Dict{K}, key) where {K}
    return _is_concrete(K) && key isa K ? f(key) : f(key)
end

# The number of the key's entry, or 0.
@inline _entry(d::Dict, key) = _as_key(key -> _entry(d, key, _early_hash(d, key)), d, key)::Int
@inline function _entry(d::Dict{K}, key, code) where {K}
    if code === nothing
        native = K === String ? :table_find_string : :table_find_substring
        return _native(native, Int64, d, _seed, _span(key))
    elseif (K === Int64 || K === Symbol) && key isa K
        return _native(:table_find_word, Int64, d, code, key)
    end
    i = _native(:table_find, Int64, d, code, 0)
    return i == 0 || isequal(key, _key(d, i)) ? i : _later_entry(d, key, code, i)
end

@noinline function _later_entry(d::Dict, key, code::UInt64, i::Int)
    while (i = _native(:table_find, Int64, d, code, i)) != 0 && !isequal(key, _key(d, i))
    end
    return i
end

@inline _key(d::Dict, i::Int) = _get(d.entries, i, :key)
@inline _value(d::Dict, i::Int) = _get(d.entries, i, :value)
@inline _is_live(d::Dict, i::Int) = _get(d.entries, i, :hash) !== 0x0000000000000000

# Entries that two tasks had mixed up would never be found again, and would slow every search. So
# the second task to add or remove one gets an error.
@inline function _alone_in(change, d::Dict)
    _atomic_swap!(d, :changing, true) &&
        error("two tasks changed a Dict at once; guard it with a lock")
    try
        change()
    finally
        d.changing = false
    end
    return d
end

@noinline function _add_entry!(d::Dict{K,V}, key, code::UInt64, value) where {K,V}
    stored_key = _convert(K, key)
    key isa K || isequal(stored_key, key) ||
        throw(TypeError(Symbol("dict key"), K, key))
    entry = _new(_Entry{K,V}, code | 0x0000000000000001, stored_key, _convert(V, value))
    _alone_in(d) do
        _length(d.entries) < d.room || _rebuild!(d, 2 * length(d))
        _push!(d.entries, entry)
        _native(:table_link, Nothing, d, code, _length(d.entries))
    end
end

# Drops the deleted entries, and makes a table with room for `capacity`.
@noinline function _rebuild!(d::Dict, capacity::Int)
    capacity < 1 << 30 || throw(OutOfMemoryError())
    if d.deleted > 0
        kept = 0
        for i in 1:_length(d.entries)
            _is_live(d, i) && _set!(d.entries, _get(d.entries, i), kept += 1)
        end
        _truncate!(d, kept)
    end
    if isdefined(d, :groups) || capacity > d.room
        # Five of each eight slots may be used. A small table costs little, so it grows faster.
        count = max(capacity < 1 << 15 ? 2 * capacity : capacity, length(d)) ÷ 5 + 2
        isdefined(d, :groups) && count == _length(d.groups) ||
            (d.groups = _vector(_Group, count, count))
        d.room = 5 * count
    end
    _native(:table_link_all, Nothing, d)
    return d
end

function _truncate!(d::Dict, count::Int)
    _native(:vector_resize, Nothing, d.entries, count)
    d.deleted = 0
    d.floor = 1
    return d
end

function _remove_entry!(d::Dict, i::Int)
    value = _value(d, i)
    _alone_in(d) do
        code = _get(d.entries, i, :hash)
        code == 0 && return
        _set!(d.entries, 0x0000000000000000, i, :hash)
        _native(:table_unlink, Nothing, d, code)
        _is_plain(eltype(d.entries)) || _native(:vector_unset, Nothing, d.entries, i)
        d.deleted += 1
    end
    return value
end

# Remembering the first live entry makes emptying a table from the front take linear time.
function _first_entry(d::Dict)
    i = d.floor
    while i <= _length(d.entries) && !_is_live(d, i)
        d.floor = i += 1
    end
    return i
end

length(d::Dict) = _length(d.entries) - d.deleted
function sizehint!(items::Union{AbstractVector,AbstractDict,AbstractSet}, n)
    needs_integer = items isa Union{Set,Dict,IdDict}
    return needs_integer && !(n isa Integer) ? throw(MethodError(sizehint!, (items, n))) : items
end
function sizehint!(d::Dict, n::Integer; shrink::Bool=true)
    is_too_roomy = shrink && max(n, length(d), 4) < d.room >> 3
    (n > d.room || is_too_roomy) && _alone_in(() -> _rebuild!(d, Int64(n)), d)
    sizehint!(d.entries, n; shrink)
    return d
end
empty!(d::Dict) = _alone_in(() -> _rebuild!(_truncate!(d, 0), 0), d)
pop!(d::Dict) = (entry = first(d); _remove_entry!(d, _first_entry(d)); entry)

@inline function iterate(d::Dict{K,V}, i::Int=_first_entry(d)) where {K,V}
    while i <= _length(d.entries)
        _is_live(d, i) && return (_new(Pair{K,V}, _key(d, i), _value(d, i)), i + 1)
        i += 1
    end
    return nothing
end

haskey(d::Dict, key) = _entry(d, key) != 0
getindex(d::Dict, key) = (i = _entry(d, key); i == 0 ? throw(KeyError(key)) : _value(d, i))
get(d::Dict, key, default) = (i = _entry(d, key); i == 0 ? default : _value(d, i))
getkey(d::Dict, key, default) = (i = _entry(d, key); i == 0 ? default : _key(d, i))
delete!(d::Dict, key) = (i = _entry(d, key); i == 0 || _remove_entry!(d, i); d)

@inline setindex!(d::Dict, value, key) = (_as_key(key -> _put!(d, value, key), d, key); d)
@inline function _put!(d::Dict{K,V}, value, key) where {K,V}
    code = _early_hash(d, key)
    i = _entry(d, key, code)
    if i == 0
        _add_entry!(d, key, code === nothing ? hash(key) : code, value)
    else
        is_same = K <: Union{_Bits,Char,Symbol,String,_Span} && _is_concrete(K)
        is_same || _set!(d.entries, _convert(K, key), i, :key)
        _set!(d.entries, _convert(V, value), i, :value)
    end
    return d
end

length(d::IdDict) = length(d.entries)
empty!(d::IdDict) = (empty!(d.entries); d)
get(d::IdDict, key, default) = get(d.entries, _Identity(key), default)
setindex!(d::IdDict{K}, value, key) where {K} = (d.entries[_Identity(key::K)] = value; d)
delete!(d::IdDict, key) = (delete!(d.entries, _Identity(key)); d)
function iterate(d::IdDict{K,V}, state...) where {K,V}
    next = iterate(d.entries, state...)
    return next === nothing ? nothing : (Pair{K,V}(next[1].first.object, next[1].second), next[2])
end

# What `pairs` gives for a vector, a tuple or keyword arguments. The last have `nothing` for keys.
struct Pairs{K,V,I,A} <: AbstractDict{K,V}
    data::A
    itr::I
end
function Pairs(data, keys)
    return Pairs{data isa NamedTuple ? Symbol : Int,eltype(data),typeof(keys),typeof(data)}(data,
        keys)
end
length(p::Pairs) = length(keys(p))
keys(p::Pairs) = p.itr === nothing ? keys(p.data) : p.itr
values(p::Pairs) = p.data
function haskey(p::Pairs{K}, key) where {K}
    return key isa K && (K === Symbol ? haskey(p.data, key) : key in p.itr)
end
getindex(p::Pairs, key) = p.data[key]
setindex!(p::Pairs, value, key) = (p.data[key] = value; p)
@inline get(p::Pairs, key, default) = get(p.data, key, default)
@inline function iterate(p::Pairs{K,V}, i::Int=1) where {K,V}
    i <= length(p) || return nothing
    return (Pair{K,V}(keys(p)[i], p.data[p.itr === nothing ? i : p.itr[i]]), i + 1)
end

# The rest serves any dictionary that has `get`, `setindex!`, `delete!`, `iterate` and `length`.

keytype(::Type{<:AbstractDict{K}}) where {K} = K
keytype(d::AbstractDict) = keytype(typeof(d))
keytype(::Union{AbstractVector,Type{<:AbstractVector}}) = Int
valtype(v::Union{AbstractVector,Type{<:AbstractVector}}) = eltype(v)
valtype(::Type{<:AbstractDict{K,V}}) where {K,V} = V
valtype(d::AbstractDict) = valtype(typeof(d))
eltype(::Type{<:AbstractDict{K,V}}) where {K,V} = Pair{K,V}
pairs(d::AbstractDict) = d
isempty(d::Union{AbstractDict,AbstractSet}) = length(d) == 0
empty(d::AbstractDict, ::Type{V}=valtype(d)) where {V} = empty(d, keytype(d), V)
function empty(d::AbstractDict, ::Type{K}, ::Type{V}) where {K,V}
    return d isa IdDict ? IdDict{K,V}() : Dict{K,V}()
end
copy(d::AbstractDict) = _insert_all!(empty(d), d)
copy!(to::AbstractDict, from::AbstractDict) = to === from ? to : merge!(empty!(to), from)

@inline haskey(d::AbstractDict, key) = !(get(d, key, _absent) isa _Absent)
@inline getindex(d::AbstractDict, key) = get(() -> throw(KeyError(key)), d, key)
getindex(d::AbstractDict, a, b, others...) = d[(a, b, others...)]
setindex!(d::AbstractDict, value, a, b, others...) = setindex!(d, value, (a, b, others...))
push!(d::AbstractDict, entry::Pair) = setindex!(d, entry.second, entry.first)
@inline function get(f::Callable, d::AbstractDict, key)
    value = get(d, key, _absent)
    return value isa _Absent ? f() : value
end
get!(d::AbstractDict, key, default) = get!(Returns(default), d, key)
@inline function get!(f::Callable, d::AbstractDict{K,V}, key) where {K,V}
    found = get(d, d isa Pairs ? convert(K, key) : key, _absent)
    found isa _Absent || return found
    return d[key] = _convert(V, f())
end

pop!(d::AbstractDict, key) = (value = d[key]; delete!(d, key); value)
pop!(d::AbstractDict, key, default) = (value = get(d, key, default); delete!(d, key); value)

function in(entry::Pair, d::AbstractDict, same=(==))
    value = get(d, entry.first, _absent)
    return !(value isa _Absent) && same(value, entry.second)
end
in(x, ::AbstractDict) = error("a dictionary contains only Pairs; use `haskey` or `values`")

function _same_entries(same, a, b)
    (a isa IdDict) == (b isa IdDict) && length(a) == length(b) || return false
    return all(entry -> in(entry, b, same), a)
end
==(a::AbstractDict, b::AbstractDict) = _same_entries(==, a, b)
isequal(a::AbstractDict, b::AbstractDict) = _same_entries(isequal, a, b)

filter(f, d::AbstractDict) = _insert_all!(empty(d), Iterators.filter(f, d))
filter!(f, d::AbstractDict) = foldl(delete!, [entry.first for entry in d if !f(entry)]; init=d)

function _room_for(ds...)
    return Dict{promote_type(map(keytype, ds)...),promote_type(map(valtype, ds)...)}()
end

merge!(d::AbstractDict, others::AbstractDict...) = foldl(_insert_all!, others; init=d)
merge(d::AbstractDict, others::AbstractDict...) = merge!(_room_for(d, others...), d, others...)
mergewith(combine, ds::AbstractDict...) = mergewith!(combine, _room_for(ds...), ds...)
mergewith(combine) = (ds...) -> mergewith(combine, ds...)
mergewith!(combine) = (ds...) -> mergewith!(combine, ds...)
function mergewith!(combine, d::AbstractDict, others::AbstractDict...)
    for other in others, (key, value) in other
        old = get(d, key, _absent)
        d[key] = old isa _Absent ? value : combine(old, value)
    end
    return d
end
merge(f::Callable, d::AbstractDict, others::AbstractDict...) = mergewith(f, d, others...)
merge!(f::Callable, ds::AbstractDict...) = mergewith!(f, ds...)

struct KeySet{K,D} <: AbstractSet{K}
    dict::D
end
struct ValueIterator{D}
    dict::D
end
keys(d::AbstractDict{K}) where {K} = KeySet{K,typeof(d)}(d)
values(d::AbstractDict) = ValueIterator(d)
eltype(::Type{ValueIterator{D}}) where {D} = valtype(D)
length(view::Union{KeySet,ValueIterator}) = length(view.dict)
in(key, view::KeySet) = haskey(view.dict, key)
@inline function iterate(view::Union{KeySet,ValueIterator}, state...)
    next = iterate(view.dict, state...)
    return next === nothing ? nothing : (view isa KeySet ? next[1].first : next[1].second, next[2])
end

function map!(f, view::ValueIterator)
    for (key, value) in view.dict
        view.dict[key] = f(value)
    end
    return view
end
