# Built with -G, a kernel that uses is_address_from has a known stack size. Its recursive twin has not.
# expect: ok
using CUDA

probe!(v, p, space) = (v[1] = CUDA.is_address_from(p, space); nothing)
const types = (CuDeviceVector{Bool}, Ptr{Cvoid}, Int)
const twin = """
    #include "recursive_address_space.cuh"
    extern "C" __global__ void kernel(bool *v, int space) { *v = is_address_from(v, (AddressSpace)space); }
    """

function verdict(source, architecture)
    log = CUDA.nvrtc(source, "-G", "-arch=$architecture", "--ptxas-options=-v", "-I$(@__DIR__)/..").log
    @assert occursin("stack", log)
    return occursin("cannot be statically determined", log) ? "unknown" : "known"
end

source = sprint(CUDA.code_cuda, probe!, types)
println(verdict(source, "sm_80"), " ", verdict(twin, "sm_80"))  # prints: known unknown
println(verdict(source, "sm_90"), " ", verdict(twin, "sm_90"))  # prints: known unknown
println(occursin(".entry kernel", sprint(CUDA.code_ptx, probe!, types)))  # prints: true
