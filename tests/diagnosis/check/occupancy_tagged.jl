# The occupancy program once the checker's advice has been followed.
# expect: ok
# command: check
const libcuda = "libcuda.so.1"
const context = Ref{Ptr{Cvoid}}(C_NULL)
const image = Ref{Ptr{Cvoid}}(C_NULL)
const kernel = Ref{Ptr{Cvoid}}(C_NULL)
const ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry empty() { ret; }\n"
enter() = @ccall gc_safe=true libcuda.cuCtxSetCurrent(context[]::Ptr{Cvoid})::Cint

@ccall gc_safe=true libcuda.cuInit(0::Cuint)::Cint
@ccall gc_safe=true libcuda.cuDevicePrimaryCtxRetain(context::Ptr{Ptr{Cvoid}}, 0::Cint)::Cint
enter()
@ccall gc_safe=true libcuda.cuModuleLoadData(image::Ptr{Ptr{Cvoid}}, ptx::Cstring)::Cint
@ccall gc_safe=true libcuda.cuModuleGetFunction(
    kernel::Ptr{Ptr{Cvoid}}, image[]::Ptr{Cvoid}, "empty"::Cstring)::Cint

const sizes = Cint[]
shared_memory(threads::Cint)::Csize_t = (push!(sizes, threads); 0)

function occupancy()
    f = @cfunction(shared_memory, Csize_t, (Cint,))
    grid, block = Ref{Cint}(0), Ref{Cint}(0)
    enter()
    @ccall gc_safe=true libcuda.cuOccupancyMaxPotentialBlockSize(grid::Ptr{Cint},
        block::Ptr{Cint}, kernel[]::Ptr{Cvoid}, f::Ptr{Cvoid}, 0::Csize_t, 0::Cint)::Cint
end

function allocate()
    pointer = Ref{UInt64}(0)
    enter()
    @ccall gc_safe=true libcuda.cuMemAlloc_v2(pointer::Ptr{UInt64}, 1024::Csize_t)::Cint
end

println(occupancy(), " ", allocate())  # prints: 0 0
