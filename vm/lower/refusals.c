// Refusing, by name, what Julia's library has and this one lacks.
#include "vm/lower/lowering.h"

typedef struct Family {
    const char *names; // Each has a space on either side.
    const char *construct, *rewrite;
} Family;

static const Family families[] = {
    {" eval @eval include_string Expr QuoteNode @macroexpand macroexpand esc gensym @generated ",
     "`eval` and code as data", "write the definitions out, or use a closure"},
    {" Matrix AbstractMatrix BitMatrix VecOrMat AbstractVecOrMat hcat hvcat cat reshape transpose "
     "permutedims eachrow eachcol CartesianIndex CartesianIndices stack ",
     "matrices", "use a vector of vectors, or one vector and an index such as (j - 1) * rows + i"},
    {" view @view @views SubArray selectdim ", "views",
     "copy with a[i:j], or pass the vector with its bounds"},
    {" Complex ComplexF64 ComplexF32 ComplexF16 complex im cis ", "complex numbers",
     "keep the two parts in a struct of your own"},
    {" Rational // rationalize numerator denominator ", "rational numbers",
     "divide with `/`, or keep two integers"},
    {" BigInt BigFloat big @big_str setprecision ", "`BigInt` and `BigFloat`",
     "use Int64, UInt64 or Float64"},
    {" Int128 UInt128 @int128_str @uint128_str ", "128-bit integers", "use Int64 or UInt64"},
    {" Regex RegexMatch @r_str @s_str match eachmatch ", "regular expressions",
     "use occursin, startswith, split or replace with a plain string"},
    {" open IOStream readdir isfile isdir ispath mkdir mkpath rm cp mv touch mktemp mktempdir "
     "tempname filesize stat cd walkdir stdin redirect_stdout redirect_stderr ",
     "files", "call the C library's fopen, fread and fwrite with @ccall"},
    {" run Cmd pipeline success Pipe addenv setenv ", "running commands",
     "call the C library's `system` with @ccall"},
    {" @atomic @atomicswap @atomicreplace @atomiconce ", "atomic fields",
     "keep the value in a Threads.Atomic"},
    {" llvmcall Intrinsics.llvmcall ", "LLVM code", "put it in a C library, and use @ccall"},
    {" @goto @label ", "jumps", "use a loop with `break` or `continue`"},
    {" missing Missing ismissing skipmissing coalesce @coalesce ", "missing values",
     "use `nothing`, with isnothing, something and filter"},
    {" Timer ", "timers", "spawn a task that calls `sleep`"},
    {" invoke @invoke ", "calling a less specific method",
     "give the shared part a name of its own"},
    {" Memory MemoryRef ", "fixed buffers", "use a Vector"},
    {" @lazy_str LazyString ", "lazy strings", "write an ordinary string"},
    {" @main ", "an entry point", "call main(ARGS) on the last line"},
    {" @fastmath ", "relaxed arithmetic", "leave the macro out"},
    {" Main Base Core Module @__MODULE__ ", "modules as values",
     "test a name with @isdefined, and write globals unqualified"},
    {" include ", "an `include` that is computed or nested",
     "write include(\"path\") as a top-level statement"},
    {" CUDA.CuMatrix CUDA.CuVecOrMat CUDA.CuDeviceMatrix"
     " CUDA.DenseCuMatrix CUDA.DenseCuVecOrMat CUDA.StridedCuMatrix"
     " CUDA.StridedCuVecOrMat CUDA.AnyCuMatrix CUDA.AnyCuVecOrMat ",
     "matrices on the device", "use a CuVector, and an index such as (j - 1) * rows + i"},
    {" CUDA.CUBLAS CUDA.CUSPARSE CUDA.CUSOLVER"
     " CUDA.CUFFT CUDA.CURAND CUDA.CUPTI"
     " CUDA.NVML CUDA.CUDAKernels CUDA.CUDABackend"
     " CUDA.WMMA CUDA.CG ",
     "the CUDA Toolkit's libraries", "write a kernel, or call the library with @ccall"},
    {" CUDA.CuGraph CUDA.CuGraphExec CUDA.capture"
     " CUDA.instantiate CUDA.update CUDA.@captured"
     " CUDA.CuLink CUDA.add_data! CUDA.add_file!"
     " CUDA.complete CUDA.CuModuleFile CUDA.CuGlobal"
     " CUDA.CuGlobalArray CUDA.CuPrimaryContext CUDA.CuMemoryPool"
     " CUDA.default_memory_pool CUDA.memory_pool CUDA.memory_pool!"
     " CUDA.trim CUDA.attribute! CUDA.has_context"
     " CUDA.has_device CUDA.activate CUDA.unsafe_reset!"
     " CUDA.device_reset! CUDA.legacy_stream CUDA.per_thread_stream"
     " CUDA.priority CUDA.priority_range CUDA.uuid"
     " CUDA.parent_uuid CUDA.can_access_peer CUDA.enable_peer_access"
     " CUDA.disable_peer_access CUDA.occupancy CUDA.limit"
     " CUDA.limit! CUDA.cache_config CUDA.cache_config!"
     " CUDA.shmem_config CUDA.shmem_config! CUDA.CuDim"
     " CUDA.CuDim3 CUDA.CuRef CUDA.CuArrayPtr"
     " CUDA.PtrOrCuPtr CUDA.RefOrCuRef ",
     "this wrapper of the driver", "make the call through CUDA.Driver"},
    {" CUDA.DenseCuArray CUDA.DenseCuVector CUDA.StridedCuArray"
     " CUDA.StridedCuVector CUDA.AnyCuArray CUDA.AnyCuVector"
     " CUDA.CuIterator CUDA.CuTexture CUDA.CuTextureArray"
     " CUDA.CuDeviceTexture CUDA.is_unified CUDA.is_device"
     " CUDA.is_host CUDA.has_cuda CUDA.has_cuda_gpu"
     " CUDA.@cuprintf CUDA.@cushow CUDA.@cuStaticSharedMem"
     " CUDA.@cuDynamicSharedMem CUDA.dynamic_cufunction CUDA.sync_threads_count"
     " CUDA.sync_threads_and CUDA.sync_threads_or CUDA.threadfence_system"
     " CUDA.barrier_sync CUDA.active_mask CUDA.shfl_recurse"
     " CUDA.lanemask CUDA.clock CUDA.nanosleep"
     " CUDA.nextwarp CUDA.prevwarp CUDA.ldg"
     " CUDA.this_grid CUDA.sync_grid CUDA.@device_code"
     " CUDA.@device_code_lowered CUDA.@device_code_typed CUDA.@device_code_warntype"
     " CUDA.@device_code_llvm CUDA.@device_code_ptx CUDA.@device_code_sass ",
     "this part of CUDA.jl", NULL},
};

static const Family *find_family(Lowering *l, const char *name)
{
    const char *key = arena_format(&l->scratch, " %s ", name);
    for (const Family *f = families; f < families + sizeof families / sizeof *f; f++)
        if (strstr(f->names, key))
            return f;
    return NULL;
}

bool vm_is_refused_name(Lowering *l, const char *name)
{
    return find_family(l, name) != NULL;
}

void vm_refuse_name(Lowering *l, const Syntax *at, const char *name)
{
    const Family *family = find_family(l, name);
    if (family)
        vm_refuse_construct(l, at, arena_format(&l->scratch, "%s (`%s`)", family->construct, name),
                            family->rewrite);
    bool is_macro = strchr(name, '@');
    vm_refuse_construct(
        l, at, arena_format(&l->scratch, "%s`%s`", is_macro ? "the macro " : "", name), NULL);
}

// Julia's reductions take `dims` on a vector too, so a MethodError would mislead.
void vm_refuse_dimensions(Lowering *l, const Syntax *callee, SyntaxList keywords)
{
    if (l->front_end->takes_dimensions || callee->kind != SYNTAX_NAME)
        return;
    for (int i = 0; i < keywords.count; i++) {
        const Syntax *keyword = keywords.items[i];
        keyword = keyword->kind == SYNTAX_KEYWORD ? keyword->children[0] : keyword;
        if (vm_syntax_is_name(keyword, "dims") && vm_julia_exports(callee->name) &&
            vm_means_library(l, callee, callee->name))
            vm_refuse_construct(l, keyword, "the keyword `dims`", "leave it out, for a vector");
    }
}

// Where the first argument may be a type, the text shows two dimensions only if it is a number.
void vm_refuse_matrix_call(Lowering *l, const Syntax *call)
{
    static const char makers[][7] = {"zeros", "ones", "rand", "randn", "fill", "trues", "falses"};
    if (call->count < 3 || vm_syntax_parameters(call) || l->source->in_library)
        return;
    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++) {
        if (!vm_means_library(l, call->children[0], makers[i]))
            continue;
        bool first_is_size =
            i > 4 || (i < 4 && vm_syntax_is_literal(call->children[1], CORE_INT64));
        if (call->count > 3 || first_is_size)
            vm_refuse_construct(
                l, call, arena_format(&l->scratch, "matrices (`%s` with two sizes)", makers[i]),
                families[1].rewrite);
    }
}

// A binary search over the bytes of a sorted list, in which a space precedes each name.
bool vm_julia_exports(const char *name)
{
    size_t length = strlen(name);
    const char *low = vm_exported_names, *high = low + vm_exported_names_size;
    while (low < high) {
        const char *start = low + (high - low) / 2;
        while (*start != ' ')
            start--;
        const char *end = strchrnul(start + 1, ' ');
        size_t size = (size_t)(end - start - 1);
        int order = memcmp(name, start + 1, length < size ? length : size);
        if (!order && length == size)
            return true;
        if (order < 0 || (!order && length < size))
            high = start;
        else
            low = end;
    }
    return false;
}
