# Opens the CUDA driver and loads an empty kernel, for the lessons that need one.
const libcuda = "libcuda.so.1"
check(status) = status == 0 || error("CUDA error $status")

function handle_from(call)
    handle = Ref{Ptr{Cvoid}}(C_NULL)
    check(call(handle))
    return handle[]
end

check(@ccall libcuda.cuInit(0::Cuint)::Cint)
const context = handle_from() do out
    @ccall gc_safe=true libcuda.cuDevicePrimaryCtxRetain(out::Ptr{Ptr{Cvoid}}, 0::Cint)::Cint
end

# Each thread must do this before its first call.
use_driver() = check(@ccall gc_safe=true libcuda.cuCtxSetCurrent(context::Ptr{Cvoid})::Cint)
use_driver()

const image = handle_from() do out
    ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry empty() { ret; }\n"
    @ccall gc_safe=true libcuda.cuModuleLoadData(out::Ptr{Ptr{Cvoid}}, ptx::Cstring)::Cint
end
const kernel = handle_from() do out
    @ccall gc_safe=true libcuda.cuModuleGetFunction(
        out::Ptr{Ptr{Cvoid}}, image::Ptr{Cvoid}, "empty"::Cstring)::Cint
end
