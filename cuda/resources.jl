# Gives memory, streams, events and modules back to the driver.
#
# No finalizer calls the driver. One may run in a callback under the driver's lock, or on the thread
# that a free would wait for, or not at all while the task holds a lock. Instead each resource
# refers weakly to its owner, and those whose owner is gone are released by the next task to acquire
# one. Nothing that runs in a callback or a finalizer takes the ledger's lock.

mutable struct CUDA._Resource
    const kind::Symbol
    const handle::UInt64
    const bytes::Int
    const context::CUDA.CuContext
    const owner::WeakRef
    given_up::Bool # By unsafe_free! and its kin, with no lock. The release may still be to come.
    released::Bool
end

mutable struct CUDA._Ledger
    const lock::ReentrantLock
    const resources::Vector{CUDA._Resource}
    const host_functions::Threads.Atomic{Int} # How many are yet to finish.
    const collections::Threads.Atomic{Int} # The count at the last sweep, or -1 if a sweep is due anyway.
    bytes::Int
    # The first `settled` resources have outlived a collection, so only a full one can end them.
    settled::Int
    full_collections::Int
end
CUDA._new_ledger() = CUDA._Ledger(ReentrantLock(), CUDA._Resource[], Threads.Atomic{Int}(0), Threads.Atomic{Int}(0), 0, 0, 0)

function CUDA._resource(kind::Symbol, handle, bytes::Int=0)
    return CUDA._Resource(kind, UInt64(handle), bytes, CUDA.context(), WeakRef(), false, handle == 0)
end

function CUDA._track(owner)
    resource, ledger = owner.resource, _once(CUDA._new_ledger)
    resource.owner.value = owner
    @lock ledger.lock begin
        push!(ledger.resources, resource)
        ledger.bytes += resource.bytes
    end
    _native(:cuda_add_pressure, Nothing, resource.bytes)
    return owner
end

@inline function CUDA._handle(owner)
    resource = owner.resource
    resource.given_up && CUDA._refuse_freed(owner)
    return resource.handle
end
@noinline CUDA._refuse_freed(owner) = throw(ArgumentError("this $(typeof(owner)) has been freed"))

# A status is ignored here: a context that is broken enough to refuse reports it at its next use.
function CUDA._release(ledger::CUDA._Ledger, resource::CUDA._Resource)
    resource.released && return
    resource.released = resource.given_up = true
    kind, handle = resource.kind, Ptr{Cvoid}(resource.handle)
    CUDA.Driver.cuCtxPushCurrent(resource.context.handle)
    # A kernel may still be using it, and the driver does not promise to wait for that.
    (kind === :memory || kind === :image) && CUDA.Driver.cuCtxSynchronize()
    kind === :memory && CUDA.Driver.cuMemFree(resource.handle)
    kind === :stream && CUDA.Driver.cuStreamDestroy(handle)
    kind === :event && CUDA.Driver.cuEventDestroy(handle)
    kind === :image && CUDA.Driver.cuModuleUnload(handle)
    CUDA.Driver.cuCtxPopCurrent()
    ledger.bytes -= resource.bytes
    _native(:cuda_add_pressure, Nothing, -resource.bytes)
    return
end

CUDA._may_release() = !_native(:cuda_is_called_back, Bool)

# A free waits for every host function, and one of those may be waiting for this task. So a sweep
# that nobody asked for is put off while any is pending.
function CUDA._sweep(; urgent::Bool)
    ledger = _once(CUDA._new_ledger)
    counts = Base.gc_num()
    collections, full = Int(counts.pause), Int(counts.full_sweep)
    urgent || (ledger.collections[] != collections && ledger.host_functions[] == 0) || return
    CUDA._may_release() || return
    @lock ledger.lock begin
        is_due = Threads.atomic_xchg!(ledger.collections, collections) < 0
        kept = urgent || is_due || full != ledger.full_collections ? 0 : ledger.settled
        for resource in ledger.resources[kept+1:end]
            (_atomic_load(resource, :given_up) || resource.owner.value === nothing) && CUDA._release(ledger, resource)
            resource.released || (ledger.resources[kept+=1] = resource)
        end
        resize!(ledger.resources, kept)
        ledger.settled, ledger.full_collections = kept, full
    end
    return
end

function CUDA._give_up(owner)
    resource, ledger = owner.resource, _once(CUDA._new_ledger)
    _atomic_swap!(resource, :given_up, true)
    if CUDA._may_release() && ledger.host_functions[] == 0
        @lock ledger.lock CUDA._release(ledger, resource)
    else
        ledger.collections[] = -1
    end
    return nothing
end

function CUDA._acquire(create, kind::Symbol)
    CUDA._state()
    CUDA._sweep(urgent=false)
    return CUDA._resource(kind, UInt64(create()))
end

struct CUDA.OutOfGPUMemoryError <: Exception
    bytes::Int
    in_use::Int
end
function showerror(io::IO, e::CUDA.OutOfGPUMemoryError)
    print(io, "OutOfGPUMemoryError: cannot allocate ", e.bytes, " bytes on the device, even after a ")
    print(io, "collection; live arrays hold ", e.in_use, " bytes")
end

function CUDA._allocate(bytes::Int)
    CUDA._state()
    bytes == 0 && return CUDA._resource(:memory, 0)
    CUDA._sweep(urgent=false)
    result = CUDA.Driver.cuMemAlloc(bytes)
    if result.status == CUDA.ERROR_OUT_OF_MEMORY && CUDA._may_release()
        result = CUDA._allocate_after_collecting(bytes)
    end
    return CUDA._resource(:memory, CUDA.unwrap(result), bytes)
end

# While this holds the ledger's lock, each other task can take what it frees at most once.
function CUDA._allocate_after_collecting(bytes::Int)
    ledger = _once(CUDA._new_ledger)
    @lock ledger.lock for full in (false, true, true)
        GC.gc(full)
        CUDA._sweep(urgent=true)
        result = CUDA.Driver.cuMemAlloc(bytes)
        result.status == CUDA.ERROR_OUT_OF_MEMORY || return result
    end
    # The lock has held back any finalizers, and what those refer to is free only after they run.
    CUDA.reclaim()
    result = CUDA.Driver.cuMemAlloc(bytes)
    result.status == CUDA.ERROR_OUT_OF_MEMORY && throw(CUDA.OutOfGPUMemoryError(bytes, ledger.bytes))
    return result
end

CUDA.reclaim() = (GC.gc(); CUDA._sweep(urgent=true))
CUDA.used_memory() = (CUDA._sweep(urgent=true); _once(CUDA._new_ledger).bytes)
CUDA.free_memory() = (CUDA._sweep(urgent=true); Int(CUDA.unwrap(CUDA.Driver.cuMemGetInfo())[1]))
CUDA.available_memory() = CUDA.free_memory()
CUDA.total_memory() = CUDA.totalmem(CUDA.device())
