# A driver call gives its status and outputs together, and only `unwrap` and `expect` throw.
# expect: ok
using CUDA
const Driver = CUDA.Driver

result = Driver.cuDeviceGetCount()
@assert result.status == Driver.CUDA_SUCCESS && CUDA.unwrap(result) == CUDA.expect(result) >= 1
status, free, total = Driver.cuMemGetInfo()
@assert status == 0 && 0 < free <= total
@assert CUDA.unwrap(Driver.cuCtxSynchronize()) === nothing

result = Driver.cuDeviceGet(99)
println(result.status, " ", result.outputs)  # prints: 101 (0,)
failure(f) = try f(); nothing catch e; e end
e = failure(() -> CUDA.unwrap(result))
println(e.call, " ", e.code, " ", CUDA.name(e))  # prints: cuDeviceGet 101 CUDA_ERROR_INVALID_DEVICE
@assert e isa CuError && occursin("invalid device", sprint(showerror, e))
println(typeof(failure(() -> CUDA.expect(result))))  # prints: AssertionError

# The plain name reaches the versioned symbol, and a new task needs no context of its own.
address = fetch(Threads.@spawn CUDA.unwrap(Driver.cuMemAlloc(16)))
bytes = zeros(UInt8, 16)
CUDA.unwrap(Driver.cuMemsetD8(address, 7, 16))
CUDA.unwrap(Driver.cuMemcpyDtoH(bytes, address, 16))
CUDA.unwrap(Driver.cuMemFree(address))
println(sum(Int, bytes), " ", Driver.cuMemFree(address).status)  # prints: 112 1

# What the simulation does not model, it refuses.
@assert Driver.cuGraphCreate(0).status == (CUDA.is_simulated() ? CUDA.ERROR_NOT_SUPPORTED : 0)
@assert Driver.cuDeviceGetUuid(0).outputs[1] isa Driver.CUuuid
