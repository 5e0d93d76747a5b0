# The collector, as scripts see it.

GC.gc(full::Bool=true) = _native(:collect, Nothing, full)
GC.safepoint() = _safepoint()
GC.enable(on::Bool) = _native(:enable_collections, Bool, on)
GC.enable_finalizers(on::Bool=true) = _native(:enable_finalizers, Nothing, on)
GC.disable_finalizers() = GC.enable_finalizers(false)
GC.in_finalizer() = _native(:in_finalizer, Bool)

function finalizer(f, x)
    ismutable(x) || error("objects of type ", typeof(x), " cannot be finalized because they are not mutable")
    _native(:add_finalizer, Nothing, _boxed(x), _boxed(f isa Ptr ? _CFinalizer(f) : f))
    return x
end
finalize(x) = _native(:finalize, Nothing, _boxed(x))

# The collector knows this type by its name, and clears the field when its target dies.
mutable struct WeakRef
    value::Any
    WeakRef(value=nothing) = new(value)
end
getproperty(weak::WeakRef, name::Symbol) = name === :value ? _native(:weak_target, Any, weak) : getfield(weak, name)
show(io::IO, weak::WeakRef) = print(io, "WeakRef(", repr(weak.value), ')')
==(a::WeakRef, b::WeakRef) = isequal(a.value, b.value)

struct GC_Num
    allocd::Int64
    pause::Int64
    full_sweep::Int64
    total_time::Int64
    max_pause::Int64
    total_time_to_safepoint::Int64
    max_time_to_safepoint::Int64
    total_allocd::Int64
    live::Int64
end
gc_num() = _native(:collector_statistics, GC_Num)
gc_bytes() = (figures = gc_num(); figures.total_allocd + figures.allocd)
gc_live_bytes() = (figures = gc_num(); figures.live + figures.allocd)
gc_time_ns() = UInt64(gc_num().total_time)
