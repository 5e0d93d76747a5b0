# Modules of PTX, and launches of their functions.

mutable struct CUDA.CuModule
    const resource::CUDA._Resource
end

function CUDA.CuModule(image::Union{AbstractString,Vector{UInt8}})
    bytes, log = push!(collect(image isa Vector ? image : codeunits(image)), 0), zeros(UInt8, 4096)
    options = [CUDA.Driver.CU_JIT_ERROR_LOG_BUFFER, CUDA.Driver.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]
    resource = CUDA._acquire(:image) do
        values = Ptr{Cvoid}[pointer(log), Ptr{Cvoid}(length(log) - 1)]
        result = GC.@preserve log CUDA.Driver.cuModuleLoadDataEx(bytes, length(options), options, values)
        result.status == 0 || throw(CUDA.CuError(result, CUDA._up_to_nul(log)))
        return CUDA.unwrap(result)
    end
    return CUDA._track(CUDA.CuModule(resource))
end

mutable struct CUDA.CuFunction
    const handle::Ptr{Cvoid}
    const mod::CUDA.CuModule
    waits_by_itself::Bool # For the kernel before it in its stream. See `_early_start`.
end

function CUDA.CuFunction(mod::CUDA.CuModule, name::AbstractString)
    result = CUDA.Driver.cuModuleGetFunction(mod, name)
    result.status == CUDA.ERROR_NOT_FOUND && throw(CUDA.CuError(result, "the module has no entry $(repr(name))"))
    return CUDA.CuFunction(CUDA.unwrap(result), mod, false)
end
@inline unsafe_convert(::Type{Ptr{Cvoid}}, f::CUDA.CuFunction) = (CUDA._handle(f.mod); f.handle)

@inline CUDA._dimensions(n::Integer) = (n, 1, 1)
@inline CUDA._dimensions(n::Tuple{Integer}) = (n[1], 1, 1)
@inline CUDA._dimensions(n::Tuple{Integer,Integer}) = (n[1], n[2], 1)
@inline CUDA._dimensions(n::Tuple{Integer,Integer,Integer}) = n

# Gives the attribute of a launch that lets a kernel start while the one before it is still ending.
# Such a launch is cheaper for the host too. The kernel must do the waiting, before it touches memory.
function CUDA._early_start()
    value = CUDA.Driver.CUlaunchAttributeValue((1, 0, 0, 0, 0, 0, 0, 0))
    id = CUDA.Driver.CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION
    return _pin_for_life(Ref(CUDA.Driver.CUlaunchAttribute(id, (0, 0, 0, 0), value)))
end

@inline function CUDA._launch(f::CUDA.CuFunction, parameters, threads, blocks, shmem, stream)
    grid, block = CUDA._dimensions(blocks), CUDA._dimensions(threads)
    result = if f.waits_by_itself
        attribute = _address(_once(CUDA._early_start))
        configuration = CUDA.Driver.CUlaunchConfig(grid..., block..., shmem, CUDA._handle(stream), attribute, 1)
        GC.@preserve stream CUDA.Driver.cuLaunchKernelEx(Ref(configuration), f, parameters, C_NULL)
    else
        CUDA.Driver.cuLaunchKernel(f, grid..., block..., shmem, stream, parameters, C_NULL)
    end
    result.status == 0 || CUDA._refuse_launch(result, threads, blocks, shmem)
    return nothing
end

@noinline function CUDA._refuse_launch(result, threads, blocks, shmem)
    details = result.status == CUDA.ERROR_NOT_SUPPORTED && CUDA.is_simulated() ?
        "the simulated driver runs only the kernels that come from @cuda" :
        "the launch had threads=$threads, blocks=$blocks and shmem=$shmem"
    throw(CUDA.CuError(result, details))
end

function CUDA._parameter(::Type{T}, x) where {T}
    isbitstype(T) || throw(ArgumentError("a kernel takes only plain data, and $T is not"))
    x isa CUDA.CuArray || return Ref{T}(x)
    T <: Union{CUDA.CuPtr{eltype(x)},CUDA.CuPtr{Cvoid}} || throw(ArgumentError("cannot pass a $(typeof(x)) as a $T"))
    return Ref{T}(CUDA._handle(x))
end

CUDA._types(types::Tuple) = types
CUDA._types(::Type{T}) where {T<:Tuple} = _type_parameters(T)

function CUDA.cudacall(f::CUDA.CuFunction, types, arguments...; threads=1, blocks=1, shmem=0, stream=CUDA.stream())
    count = length(CUDA._types(types))
    count == length(arguments) || throw(ArgumentError("cudacall has $count types for $(length(arguments)) arguments"))
    values = map(CUDA._parameter, CUDA._types(types), arguments)
    GC.@preserve values CUDA._submit(stream, arguments...) do
        CUDA._launch(f, Ptr{Cvoid}[pointer_from_objref(value) for value in values], threads, blocks, shmem, stream)
    end
end

CUDA._shared_memory_for(threads::Cint)::Csize_t = CUDA._state().shared_memory(Int(threads))

# `shmem` is a number of bytes, or a function from the block's size to one. The driver calls that
# function with its lock held, so it may allocate and collect but must not call the driver.
function CUDA.launch_configuration(f::CUDA.CuFunction; shmem=0, max_threads::Integer=0)
    state = CUDA._state()
    callback = shmem isa Integer ? C_NULL : @cfunction(CUDA._shared_memory_for, Csize_t, (Cint,))
    state.shared_memory = shmem
    result = try
        CUDA.Driver.cuOccupancyMaxPotentialBlockSize(f, callback, shmem isa Integer ? shmem : 0, min(max_threads, typemax(Cint)))
    finally
        state.shared_memory = nothing
    end
    blocks, threads = CUDA.unwrap(result)
    return (blocks=Int(blocks), threads=Int(threads))
end

function CUDA.active_blocks(f::CUDA.CuFunction, threads::Integer; shmem::Integer=0)
    return Int(CUDA.unwrap(CUDA.Driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(f, threads, shmem)))
end
