// The twin of cuda/kernel/address_space.cuh that must not ship: before Hopper it calls itself.
enum AddressSpace { GLOBAL = 1, SHARED = 3, SHARED_CLUSTER = 7 };

__device__ inline bool is_address_from(const void *pointer, AddressSpace space)
{
    if (space == SHARED_CLUSTER)
        return is_address_from(pointer, SHARED);
    return space == GLOBAL ? __isGlobal(pointer) : __isShared(pointer);
}
