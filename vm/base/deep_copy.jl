# `deepcopy`, which keeps the sharing and the cycles of what it copies.

deepcopy(x) = _deep_copy(x, IdDict{Any,Any}())::typeof(x)

function _deep_copy(x::T, copies) where {T}
    (_is_plain(T) || x isa Union{String,Symbol,Type}) && return x
    if !_is_mutable(T) && !(x isa Vector)
        fields = Any[_deep_copy(getfield(x, i), copies) for i in 1:nfields(x) if isdefined(x, i)]
        return x isa Tuple ? (fields...,) : _new(T, fields...)
    end
    haskey(copies, x) && return copies[x]::T
    if x isa Dict
        # A copied key may hash differently, so the entries are inserted anew.
        d = copies[x] = empty(x)
        return _insert_all!(d,
            (_deep_copy(key, copies) => _deep_copy(value, copies) for (key, value) in x))
    elseif x isa Vector
        v = copies[x] = copy(x)
        _is_plain(eltype(x)) ||
            foreach(i -> isassigned(x, i) && (v[i] = _deep_copy(x[i], copies)), eachindex(x))
        return v
    end
    y = copies[x] = _native(:clone, T, _boxed(x))
    for i in 1:nfields(x)
        isdefined(x, i) &&
            _native(:overwrite_field, Nothing, _boxed(y), i,
                _boxed(_deep_copy(getfield(x, i), copies)))
    end
    return y
end
