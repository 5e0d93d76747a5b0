// Atomic operations on one scalar field.
#include "vm/interp/code.h"

#define ACT(Type)                                                                       \
    {                                                                                   \
        Type *field = (Type *)(object + atomic.offset), expected = (Type)operands[0].u; \
        if (atomic.action == VM_ATOMIC_LOAD)                                            \
            old = __atomic_load_n(field, __ATOMIC_SEQ_CST);                             \
        else if (atomic.action == VM_ATOMIC_SWAP)                                       \
            old = __atomic_exchange_n(field, (Type)operands[0].u, __ATOMIC_SEQ_CST);    \
        else if (atomic.action == VM_ATOMIC_ADD)                                        \
            old = __atomic_fetch_add(field, (Type)operands[0].u, __ATOMIC_SEQ_CST);     \
        else {                                                                          \
            __atomic_compare_exchange_n(field, &expected, (Type)operands[1].u, false,   \
                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);            \
            old = expected;                                                             \
        }                                                                               \
        break;                                                                          \
    }

// Floats are exchanged as bits. The library adds to one with a loop of exchanges.
VmSlot vm_atomic(VmAtomic atomic, char *object, VmSlot first, VmSlot second)
{
    VmSlot operands[] = {first, second};
    for (int i = 0; i < 2 && atomic.scalar == VM_FLOAT32; i++)
        vm_store_scalar(VM_FLOAT32, &operands[i], operands[i]);
    uint64_t old;
    switch (vm_scalar_size(atomic.scalar)) {
    case 1:
        ACT(uint8_t)
    case 2:
        ACT(uint16_t)
    case 4:
        ACT(uint32_t)
    default:
        ACT(uint64_t)
    }
    return vm_load_scalar(atomic.scalar, &old);
}
