# A CUDA C kernel that includes the helper asks about a pointer into each space. Built for
# compute_80, cluster-shared falls through to shared.
# expect: ok
using CUDA

const source = """
    #include "cuda/kernel/address_space.cuh"
    __constant__ int constant_word;
    extern "C" __global__
    #if __CUDA_ARCH__ >= 900
    __cluster_dims__(2, 1, 1)
    #endif
    void kernel(int *answers)
    {
        __shared__ int shared_word;
        int local_word;
        const void *volatile pointers[] = {answers, &shared_word, &constant_word, &local_word, &shared_word};
    #if __CUDA_ARCH__ >= 900
        pointers[4] = __cluster_map_shared_rank(&shared_word, 1);
    #endif
        const AddressSpace spaces[] = {GLOBAL, SHARED, CONSTANT, LOCAL, SHARED_CLUSTER};
        for (int i = 0; i < 25 && blockIdx.x == 0; i++)
            answers[i] = is_address_from(pointers[i / 5], spaces[i % 5]);
    }
    """

function table(architecture)
    ptx = CUDA.nvrtc(source, "-arch=$architecture", "-I$(@__DIR__)/../../..").ptx
    answers = CUDA.zeros(Int32, 25)
    cudacall(CuFunction(CuModule(ptx), "kernel"), (CuPtr{Int32},), answers; blocks=2)
    return join((join(Array(answers)[i:i+4]) for i in 1:5:25), " ")
end

# A group for each pointer: global, shared, constant, local, and the next block's shared.
println(table("compute_80"))  # prints: 10000 01001 00100 00010 01001
@assert CUDA.capability(device()).major < 9 || table("compute_90") == "10000 01001 00100 00010 00001"
