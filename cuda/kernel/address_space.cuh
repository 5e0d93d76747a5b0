// Which memory does a generic pointer lead into?
enum AddressSpace { GLOBAL = 1, SHARED = 3, CONSTANT = 4, LOCAL = 5, SHARED_CLUSTER = 7 };

// Before Hopper a cluster is one block, so its case falls through to the next. If it called this
// function again instead, the assembler could not size the stack of a kernel built with -G.
__device__ inline bool is_address_from(const void *pointer, AddressSpace space)
{
    switch (space) {
    case GLOBAL:
        return __isGlobal(pointer);
    case CONSTANT:
        return __isConstant(pointer);
    case LOCAL:
        return __isLocal(pointer);
    case SHARED_CLUSTER:
#if __CUDA_ARCH__ >= 900
        return __isClusterShared(pointer);
#endif
    case SHARED:
        return __isShared(pointer);
    }
    return false;
}
