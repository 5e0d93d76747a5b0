// What the tables of opcodes.h say about each opcode, for the specialiser.
#include "vm/interp/opcodes.h"

// clang-format off
static const struct {
    char name[31];
    uint8_t traits;
} opcodes[VM_OPCODE_COUNT] = {
#define PURE(name, ...) {#name, VM_REMOVABLE},
#define BINARY(name, ...) PURE(name, ) PURE(name##_K, )
#define DIVISION(name, ...) {#name, VM_SITE},
#define JUMP(name, ...) {#name, 0}, {"POLL_" #name, VM_SITE},
#define ACCESS(name, ...) \
    PURE(LOAD_##name, ) {"GET_" #name, VM_SITE}, {"STORE_" #name, 0}, {"SET_" #name, VM_SITE},
#define OTHER(name, traits) {#name, traits},
    VM_UNARY_OPERATIONS(PURE)
    VM_BINARY_OPERATIONS(BINARY)
    VM_FUSED_OPERATIONS(PURE)
    VM_DIVISIONS(DIVISION)
    VM_JUMPS(JUMP)
    VM_ACCESSES(ACCESS)
    VM_OTHER_OPERATIONS(OTHER)
};
// clang-format on

int vm_opcode_traits(VmOpcode opcode)
{
    return opcodes[opcode].traits;
}

const char *vm_opcode_name(VmOpcode opcode)
{
    return opcodes[opcode].name;
}

#define FIRST(name, unused) VM_##name,
#define SECOND(unused, name) VM_##name,
static const uint16_t firsts[] = {VM_FIRSTS(FIRST, )}, seconds[] = {VM_SECONDS(, SECOND)};
enum {
    FIRST_COUNT = sizeof firsts / sizeof *firsts,
    SECOND_COUNT = sizeof seconds / sizeof *seconds
};

int vm_handler_number(VmOpcode opcode, VmOpcode next)
{
    for (int row = 0; row < FIRST_COUNT; row++)
        for (int column = 0; firsts[row] == opcode && column < SECOND_COUNT; column++)
            if (seconds[column] == next)
                return VM_OPCODE_COUNT + row * SECOND_COUNT + column;
    return (int)opcode;
}

VmOpcode vm_first_opcode(int handler_number)
{
    int pair = handler_number - VM_OPCODE_COUNT;
    return pair < 0 ? handler_number : firsts[pair / SECOND_COUNT];
}

bool vm_compute(VmOpcode opcode, VmSlot b, VmSlot c, VmSlot *result)
{
#define CHECKED(name, member, value, fails) \
    case VM_##name:                         \
        if (fails)                          \
            return false;                   \
        result->member = (value);           \
        return true;
#define UNCHECKED(name, member, value) CHECKED(name, member, value, false)
    switch (opcode) {
        VM_UNARY_OPERATIONS(UNCHECKED)
        VM_BINARY_OPERATIONS(UNCHECKED)
        VM_DIVISIONS(CHECKED)
    default:
        return false;
    }
}
