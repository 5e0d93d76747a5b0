# PTX is loaded and its entries found. Only a real driver can run it.
# expect: ok
using CUDA
failure(f) = try f(); nothing catch e; e end

const ptx = """
    .version 7.0
    .target sm_75
    .address_size 64
    // .entry commented_out()
    .visible .entry store(.param .u64 target, .param .u32 value)
    {
        .reg .u64 %address;
        .reg .u32 %word;
        ld.param.u64 %address, [target];
        ld.param.u32 %word, [value];
        st.u32 [%address], %word;
        ret;
    }
    """
image = CuModule(ptx)
store = CuFunction(image, "store")
println(CUDA.name(failure(() -> CuFunction(image, "commented_out"))))  # prints: CUDA_ERROR_NOT_FOUND
@assert failure(() -> CuModule("no PTX at all")).code == CUDA.ERROR_INVALID_IMAGE
e = failure(() -> CuModule(replace(ptx, "}" => "")))
println(CUDA.name(e), " ", !isempty(e.details))  # prints: CUDA_ERROR_INVALID_PTX true

a = CUDA.zeros(Int32, 1)
e = failure(() -> cudacall(store, (CuPtr{Int32}, Cint), a, 42))
@assert CUDA.is_simulated() ? e.code == CUDA.ERROR_NOT_SUPPORTED : Array(a) == [42]
@assert failure(() -> cudacall(store, Tuple{CuPtr{Float64},Cint}, a, 42)) isa ArgumentError
@assert failure(() -> cudacall(store, (CuPtr{Int32}, Cint), a, 42; threads=2048)).code == 1

sizes = Int[]
shmem(threads) = (GC.gc(); push!(sizes, threads); 0)
println(launch_configuration(store; shmem).threads, " ", sizes)  # prints: 1024 [1024]
println(launch_configuration(store; max_threads=128).threads)  # prints: 128
println(failure(() -> launch_configuration(store; shmem=_ -> error("no size"))).msg)  # prints: no size
