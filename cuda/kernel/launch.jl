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
@inline CUDA._convert_all() = ()
@inline CUDA._convert_all(x, others...) = (CUDA.cudaconvert(x), CUDA._convert_all(others...)...)

struct CUDA.InvalidIRError <: Exception
    msg::String
end
showerror(io::IO, e::CUDA.InvalidIRError) = print(io, "InvalidIRError: ", e.msg)

function CUDA._specialize(::Type{CUDA._Call{F,A}}) where {F,A}
    isbitstype(F) || throw(ArgumentError("a kernel can capture only plain data; pass it its arrays as arguments"))
    for (i, T) in enumerate(_type_parameters(A))
        hint = T <: Vector ? "; CuArray(x) copies it to the device" : ""
        isbitstype(T) || throw(ArgumentError("argument $i of the kernel is a $T, which is not plain data$hint"))
    end
    sizeof(CUDA._Call{F,A}) <= 4096 || throw(ArgumentError("a kernel's arguments may take at most 4096 bytes"))
    return _native(:cuda_specialize, Ptr{Cvoid}, _boxed(CUDA._Call{F,A}))
end

CUDA._translate(code::Ptr{Cvoid}) = _native(:cuda_translate, String, code)

# Contracting a product and a sum would round differently from the host.
CUDA._compile(source::String, architecture::String) = CUDA.nvrtc(source, "-arch=$architecture", "--fmad=false")
CUDA._architecture(c=CUDA.capability(CUDA.device())) = "sm_$(c.major)$(c.minor)"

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
    return kernel === nothing ? CUDA._build(cache, CUDA._specialize(C), sizeof(C)) : kernel
end

@noinline function CUDA._build(cache::CUDA._Cache, code::Ptr{Cvoid}, parameter_bytes::Int)::CUDA._Kernel
    context = CUDA.context()
    @lock cache.lock begin
        kernel = CUDA._cached(cache, context)
        kernel === nothing || return kernel
        source, failure = CUDA._translate(code), CUDA._failure_record(context)
        mod = CUDA.CuModule(CUDA.is_simulated() ? ".version 7.0\n.target sm_75\n.entry kernel() {}" :
            CUDA._compile(source, CUDA._architecture()).cubin)
        kernel = CUDA._Kernel(CUDA.CuFunction(mod, "kernel"), code, context, cache.latest)
        if CUDA.is_simulated()
            CUDA._bind_simulation(kernel, parameter_bytes)
        else
            address, bytes = CUDA.unwrap(CUDA.Driver.cuModuleGetGlobal(mod, "failure"))
            CUDA.unwrap(CUDA.Driver.cuMemcpyHtoD(address, Ref(failure), bytes))
            CUDA.unwrap(CUDA.Driver.cuStreamSynchronize(C_NULL))
        end
        return cache.latest = kernel
    end
end

function CUDA._simulate(data::Ptr{Cvoid}, launch::Ptr{Cvoid})
    kernel = unsafe_pointer_to_objref(data)::CUDA._Kernel
    return _native(:cuda_run_grid, Nothing, kernel.code, _once(CUDA._barrier_code), launch, CUDA._failure_record(kernel.context))
end
CUDA._barrier_code() = _native(:cuda_specialize, Ptr{Cvoid}, _boxed(typeof(CUDA._simulated_barrier)))

function CUDA._bind_simulation(kernel::CUDA._Kernel, parameter_bytes::Int)
    bind = _once(CUDA._Lookup{:simulated_bind_kernel}())
    run = @cfunction(CUDA._simulate, Cvoid, (Ptr{Cvoid}, Ptr{Cvoid}))
    status = @ccall gc_safe=true bind.simulated_bind_kernel(kernel.fun::Ptr{Cvoid}, run::Ptr{Cvoid},
        kernel::Any, parameter_bytes::Csize_t)::Cint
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

@inline function CUDA._run(launch::Bool, threads, blocks, shmem, stream, f, arguments...)
    call = stream === nothing ? CUDA._Call(f, CUDA._convert_all(arguments...)) :
        CUDA.stream!(() -> CUDA._Call(f, CUDA._convert_all(arguments...)), stream)
    state = CUDA._state()
    fun = CUDA._kernel(typeof(call), state.context).fun
    if launch
        parameters = CUDA._Parameters(C_NULL, call)
        parameters.address = _address(parameters) + sizeof(Ptr{Cvoid})
        GC.@preserve f arguments parameters begin
            CUDA._launch(fun, _address(parameters), threads, blocks, shmem, stream === nothing ? CUDA._stream(state) : stream)
        end
    end
    return CUDA.HostKernel(f, fun)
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
function CUDA.code_ptx(io::IO, f, types; arch::String=CUDA.functional() ? CUDA._architecture() : "sm_80")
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
    record = CUDA.unwrap(CUDA.Driver.cuMemAllocHost(4096))
    unsafe_store!(Ptr{Int64}(record), 0)
    _atomic_cas!(context, :failure, known, Ptr{CUDA._Failure}(record)) # The loser of a race wastes a page.
    return _atomic_load(context, :failure)
end

struct CUDA.KernelException <: Exception
    msg::String
end
showerror(io::IO, e::CUDA.KernelException) = print(io, "KernelException: ", e.msg)

@inline function CUDA._raise_failure(context::CUDA.CuContext)
    record = _atomic_load(context, :failure)
    record == C_NULL || unsafe_load(Ptr{Int64}(record)) == 0 || CUDA._report_failure(record)
    return nothing
end

@noinline function CUDA._report_failure(record::Ptr{CUDA._Failure})
    CUDA.Driver.cuCtxSynchronize() # The thread that is writing the record may be on another stream.
    failure, text = unsafe_load(record), unsafe_string(Ptr{UInt8}(record + sizeof(CUDA._Failure)))
    unsafe_store!(Ptr{Int64}(record), 0)
    bounds = failure.length < 0 ? "" : ": index $(failure.index) of a $(failure.length)-element array"
    throw(CUDA.KernelException("$text$bounds, in thread $(Int.(failure.thread)) of block $(Int.(failure.block))"))
end
