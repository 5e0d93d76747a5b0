# `@cuda`: compiles a call for the device, once for its types, and launches it.
#
# The function and its arguments travel as one plain value, a _Call, which is the kernel's only
# parameter. Every kernel is translated, also for the simulated driver, so that both refuse the same.

struct CUDA._Call{F,A<:Tuple}
    f::F
    arguments::A
end

# A type is no plain value, so it travels as a parameter of this one.
struct CUDA._TypeArgument{T} end
@inline CUDA._unpack(x) = x
@inline CUDA._unpack(::CUDA._TypeArgument{T}) where {T} = T
@inline CUDA._call_unpacked(f, ::Tuple{}, done...) = f(done...)
@inline CUDA._call_unpacked(f, left::Tuple, done...) = CUDA._call_unpacked(f, Base.tail(left), done..., CUDA._unpack(left[1]))
@inline (call::CUDA._Call)() = (CUDA._call_unpacked(call.f, call.arguments); nothing)

# What a kernel sees in place of an argument. A struct that holds arrays can add a method.
@inline CUDA.cudaconvert(x) = x
@inline CUDA.cudaconvert(::Type{T}) where {T} = CUDA._TypeArgument{T}()
@inline CUDA.cudaconvert(xs::Union{Tuple,NamedTuple}) = map(CUDA.cudaconvert, xs)
@inline function CUDA.cudaconvert(a::CUDA.CuArray{T}) where {T}
    return CUDA.CuDeviceArray{T,1,CUDA.AS.Global}(Ptr{T}(CUDA._address(a, CUDA.stream())), a.length)
end
# A closure's fields have no names, and its last type parameters are their types. So a closure over
# arrays can be made again over their device forms.
@inline function CUDA.cudaconvert(f::F) where {F<:Function}
    (_is_plain(F) || !(_field_names(F) isa Tuple{Vararg{Int}})) && return f
    captured = map(x -> x isa Type ? x : CUDA.cudaconvert(x), ntuple(i -> getfield(f, i), Val(nfields(f))))
    statics = CUDA._drop_last(_type_parameters(F), captured...)
    return _new(_apply_type(_type_wrapper(F), statics..., _type_parameters(typeof(captured))...), captured...)
end
@inline CUDA._drop_last(items::Tuple) = items
@inline CUDA._drop_last(items::Tuple, _, others...) = CUDA._drop_last(front(items), others...)
@inline CUDA._convert_all() = ()
@inline CUDA._convert_all(x, others...) = (CUDA.cudaconvert(x), CUDA._convert_all(others...)...)

struct CUDA.InvalidIRError <: Exception
    msg::String
end
showerror(io::IO, e::CUDA.InvalidIRError) = print(io, "InvalidIRError: ", e.msg)

function CUDA._specialize(::Type{CUDA._Call{F,A}}) where {F,A}
    isbitstype(F) || throw(ArgumentError("a kernel can capture only plain data and CuArrays, in variables that are assigned once"))
    for (i, T) in enumerate(_type_parameters(A))
        hint = T <: Vector ? "; CuArray(x) copies it to the device" : ""
        isbitstype(T) || throw(ArgumentError("argument $i of the kernel is a $T, which is not plain data$hint"))
    end
    sizeof(CUDA._Call{F,A}) <= 4096 || throw(ArgumentError("a kernel's arguments may take at most 4096 bytes"))
    return _native(:cuda_specialize, Ptr{Cvoid}, _boxed(CUDA._Call{F,A}))
end

CUDA._translate(code::Ptr{Cvoid}) = _native(:cuda_translate, String, code)

struct CUDA.KernelError <: Exception
    msg::String
end
showerror(io::IO, e::CUDA.KernelError) = print(io, "KernelError: ", e.msg)

# Never run. Its inferred type is that of the kernel's result.
CUDA._returned(p::Ptr{C}) where {C} = (call = _load(C, p); CUDA._call_unpacked(call.f, call.arguments))

@noinline function CUDA._refuse_value(T)
    throw(CUDA.KernelError("the kernel returns a value of type `$T`, which nothing can receive. End it with `return nothing`"))
end

mutable struct CUDA._Kernel
    const fun::CUDA.CuFunction
    const code::Ptr{Cvoid}
    const context::CUDA.CuContext
    const earlier::Union{Nothing,CUDA._Kernel} # For another context, or before a redefinition.
end

mutable struct CUDA._Cache
    const lock::ReentrantLock
    latest::Union{Nothing,CUDA._Kernel}
end
struct CUDA._CacheFor{C} end
(::CUDA._CacheFor)() = CUDA._Cache(ReentrantLock(), nothing)

@inline function CUDA._serves(kernel::CUDA._Kernel, context::CUDA.CuContext)
    return kernel.context === context && !_native(:cuda_is_stale, Bool, kernel.code)
end

function CUDA._cached(cache::CUDA._Cache, context::CUDA.CuContext)
    kernel = cache.latest
    while kernel !== nothing && !CUDA._serves(kernel, context)
        kernel = kernel.earlier
    end
    return kernel
end

@inline function CUDA._kernel(::Type{C}, context::CUDA.CuContext) where {C}
    cache = _once(CUDA._CacheFor{C}())
    latest = cache.latest
    return latest !== nothing && CUDA._serves(latest, context) ? latest : CUDA._find_kernel(C, cache, context)
end

@noinline function CUDA._find_kernel(::Type{C}, cache::CUDA._Cache, context::CUDA.CuContext) where {C}
    kernel = CUDA._cached(cache, context)
    return kernel === nothing ?
        CUDA._build(cache, CUDA._specialize(C), sizeof(C), _inferred(CUDA._returned, Ptr{C}(0))) : kernel
end

@noinline function CUDA._build(cache::CUDA._Cache, code::Ptr{Cvoid}, parameter_bytes::Int, Returned)::CUDA._Kernel
    context = CUDA.context()
    @lock cache.lock begin
        kernel = CUDA._cached(cache, context)
        kernel === nothing || return kernel
        source, failure = CUDA._translate(code), CUDA._failure_record(context)
        Returned <: Nothing || CUDA._refuse_value(Returned)
        occursin("and its ring", source) && _lazily(() -> _once(CUDA._print_at_exit))
        mod = CUDA.CuModule(CUDA.is_simulated() ? ".version 7.0\n.target sm_75\n.entry kernel() {}" :
            CUDA._compile_for(context.device, source))
        kernel = CUDA._Kernel(CUDA.CuFunction(mod, "kernel"), code, context, cache.latest)
        if CUDA.is_simulated()
            CUDA._bind_simulation(kernel, parameter_bytes)
        else
            address, bytes = CUDA.unwrap(CUDA.Driver.cuModuleGetGlobal(mod, "failure"))
            CUDA.unwrap(CUDA.Driver.cuMemcpyHtoD(address, Ref(failure), bytes))
            CUDA.unwrap(CUDA.Driver.cuStreamSynchronize(C_NULL))
            kernel.fun.waits_by_itself = CUDA._can_start_early(kernel.fun)
        end
        return cache.latest = kernel
    end
end

# A kernel's own wait is compiled in from sm_90 on. Before CUDA 12.3, a graph cannot capture a launch
# that starts early.
function CUDA._can_start_early(fun::CUDA.CuFunction)
    architecture = CUDA.Driver.cuFuncGetAttribute(CUDA.Driver.CU_FUNC_ATTRIBUTE_PTX_VERSION, fun)
    return CUDA.unwrap(architecture) >= 90 && CUDA.driver_version() >= VersionNumber(12, 3)
end

function CUDA._simulate(data::Ptr{Cvoid}, launch::Ptr{Cvoid})
    kernel = unsafe_pointer_to_objref(data)::CUDA._Kernel
    return _native(:cuda_run_grid, Nothing, kernel.code, _once(CUDA._barrier_code), launch, CUDA._failure_record(kernel.context))
end
CUDA._barrier_code() = _native(:cuda_specialize, Ptr{Cvoid}, _boxed(typeof(CUDA._suspend)))

function CUDA._bind_simulation(kernel::CUDA._Kernel, parameter_bytes::Int)
    bind = _once(CUDA._Lookup{:simulated_bind_kernel}())
    run = @cfunction(CUDA._simulate, Cvoid, (Ptr{Cvoid}, Ptr{Cvoid}))
    status = @ccall gc_safe=true bind.simulated_bind_kernel(kernel.fun::Ptr{Cvoid}, run::Ptr{Cvoid},
        _pin_for_life(kernel)::Any, parameter_bytes::Csize_t)::Cint
    CUDA.unwrap(CUDA.Result(:simulated_bind_kernel, status, ()))
end

struct CUDA.HostKernel{F}
    f::F
    fun::CUDA.CuFunction
end
show(io::IO, kernel::CUDA.HostKernel) = print(io, "CUDA.HostKernel for ", kernel.f)

# The driver wants the address of a list of addresses. This holds the list, and then the value.
mutable struct CUDA._Parameters{C}
    address::Ptr{Cvoid}
    const call::C
end

@inline function CUDA._run(launch::Bool, threads, blocks, shmem, chosen, f, arguments...)
    state = CUDA._state()
    stream = chosen === nothing ? CUDA._stream(state) : chosen
    while true
        losses = CUDA._losses(stream)
        call = chosen === nothing ? CUDA._Call(CUDA.cudaconvert(f), CUDA._convert_all(arguments...)) :
            CUDA.stream!(() -> CUDA._Call(CUDA.cudaconvert(f), CUDA._convert_all(arguments...)), stream)
        fun = CUDA._kernel(typeof(call), state.context).fun
        launch || return CUDA.HostKernel(f, fun)
        parameters = CUDA._Parameters(C_NULL, call)
        is_launched = CUDA.@_if_still_owner stream losses GC.@preserve f arguments parameters begin
            stream.known_failure === false && (stream.known_failure = state.context.last_failure)
            parameters.address = _address(parameters) + sizeof(Ptr{Cvoid})
            CUDA._launch(fun, _address(parameters), threads, blocks, shmem, stream)
        end
        is_launched && return CUDA.HostKernel(f, fun)
    end
end

macro CUDA.cuda(f(arguments...); threads=1, blocks=1, shmem=0, stream=nothing, launch=true)
    CUDA._run(launch, threads, blocks, shmem, stream, f, arguments...)
end

function (kernel::CUDA.HostKernel)(arguments...; threads=1, blocks=1, shmem=0, stream=nothing)
    CUDA._run(true, threads, blocks, shmem, stream, kernel.f, arguments...)
    return nothing
end

CUDA.launch_configuration(kernel::CUDA.HostKernel; options...) = CUDA.launch_configuration(kernel.fun; options...)

CUDA._device_type(::Type{T}) where {T} = T
CUDA._device_type(::Type{Type{T}}) where {T} = CUDA._TypeArgument{T}
function CUDA._device_type(::Type{<:Union{CUDA.CuArray{T},CUDA.CuDeviceArray{T}}}) where {T}
    return CUDA.CuDeviceArray{T,1,CUDA.AS.Global}
end
CUDA._call_type(f, types) = CUDA._Call{typeof(f),Tuple{map(CUDA._device_type, CUDA._types(types))...}}

CUDA.cufunction(f, types=()) = CUDA.HostKernel(f, CUDA._kernel(CUDA._call_type(f, types), CUDA.context()).fun)

CUDA.code_cuda(f, types=()) = CUDA.code_cuda(stdout, f, types)
CUDA.code_cuda(io::IO, f, types) = print(io, CUDA._translate(CUDA._specialize(CUDA._call_type(f, types))))

CUDA.code_ptx(f, types=(); options...) = CUDA.code_ptx(stdout, f, types; options...)
function CUDA.code_ptx(io::IO, f, types; arch::String=CUDA.functional() ? CUDA._architecture(CUDA.device()) : "sm_80")
    print(io, CUDA._compile(sprint(CUDA.code_cuda, f, types), arch).ptx)
end

# The first thread that fails writes this, in host memory, and every failing thread ends. A trap
# would be simpler, but it would break the context for good. See failure.h for the layout.
struct CUDA._Failure
    failed::Int64
    thread::NTuple{3,Int32}
    block::NTuple{3,Int32}
    index::Int64
    length::Int64 # Negative unless an index was out of bounds.
end

function CUDA._failure_record(context::CUDA.CuContext)
    known = _atomic_load(context, :failure)
    known == C_NULL || return known
    record = CUDA.unwrap(CUDA.Driver.cuMemAllocHost(CUDA._FAILURE_BYTES + CUDA._RING_BYTES))
    @ccall gc_safe=true memset(record::Ptr{Cvoid}, 0::Cint, (CUDA._FAILURE_BYTES + CUDA._RING_BYTES)::Csize_t)::Ptr{Cvoid}
    _atomic_cas!(context, :failure, known, Ptr{CUDA._Failure}(record)) # The loser of a race wastes its own.
    return _atomic_load(context, :failure)
end

struct CUDA.KernelException <: Exception
    msg::String
end
showerror(io::IO, e::CUDA.KernelException) = print(io, "KernelException: ", e.msg)

# Passes on what kernels have printed, and throws if one has failed. Every wait ends with this.
#
# The record does not say whose kernel failed. So the first task to wait is told, and so is each
# stream that had kernels under way at the time. `is_idle` says that `stream` now has none.
@inline function CUDA._raise_failure(context::CUDA.CuContext, stream, is_idle::Bool)
    record = _atomic_load(context, :failure)
    record == C_NULL && return nothing
    has_failed = unsafe_load(Ptr{Int64}(record)) != 0
    has_failed && CUDA._take_failure(context, record)
    latest = context.last_failure
    if stream !== nothing && stream.known_failure !== false
        has_failed |= stream.known_failure !== latest
        stream.known_failure = is_idle ? false : latest
    end
    has_failed && throw(latest[])
    return CUDA._print_records(record, false)
end

@noinline function CUDA._take_failure(context::CUDA.CuContext, record::Ptr{CUDA._Failure})
    CUDA.Driver.cuCtxSynchronize() # The thread that is writing the record may be on another stream.
    CUDA._print_records(record, true)
    failure, text = unsafe_load(record), unsafe_string(Ptr{UInt8}(record + sizeof(CUDA._Failure)))
    bounds = failure.length < 0 ? "" : ": index $(failure.index) of a $(failure.length)-element array"
    message = "$text$bounds, in thread $(Int.(failure.thread)) of block $(Int.(failure.block))"
    # A task that finds the record clear must find the failure in the context.
    context.last_failure = Ref(CUDA.KernelException(message))
    unsafe_store!(Ptr{Int64}(record), 0)
    return
end
