// What the tables of opcodes.h say about each opcode, for the specialiser.
#include "vm/interp/opcodes.h"

#include "vm/interp/pairs.h"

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

#define NUMBER(first, second) first##_THEN_##second,
enum { VM_PAIRS(NUMBER) };

int vm_handler_number(VmOpcode opcode, VmOpcode next)
{
#define CASE(first, second)                         \
    case VM_##first *VM_OPCODE_COUNT + VM_##second: \
        return VM_OPCODE_COUNT + first##_THEN_##second;
    switch (opcode * VM_OPCODE_COUNT + next) {
        VM_PAIRS(CASE)
    default:
        return (int)opcode;
    }
}

VmOpcode vm_first_opcode(int handler_number)
{
#define FIRST(first, second) VM_##first,
    static const uint16_t firsts[] = {VM_PAIRS(FIRST)};
    return handler_number < VM_OPCODE_COUNT ? handler_number
                                            : firsts[handler_number - VM_OPCODE_COUNT];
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
