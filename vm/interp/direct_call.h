// Calls a C function with no knowledge of its prototype, as the System V ABI for x86-64 allows.
//
// A callee ignores the argument registers that it does not declare. A struct of two words comes
// back in two registers, and one of an integer and a double in both that can hold a single result.
#pragma once

#include "vm/interp/foreign_span.h"

// Every call is made as a variadic one, which sets %al as a variadic callee needs it.
typedef uint64_t VmIntegerFunction(uint64_t, ...);

typedef struct VmMixed {
    uint64_t integer;
    double floating;
} VmMixed;

// Passes six integers and eight doubles, from the slots that `at` lists.
#define VM_CALL_LISTED(Result, function, frame, at)                                       \
    ((Result(*)(uint64_t, ...))(function))(                                               \
        (frame)[(at)[0]].u, (frame)[(at)[1]].u, (frame)[(at)[2]].u, (frame)[(at)[3]].u,   \
        (frame)[(at)[4]].u, (frame)[(at)[5]].u, (frame)[(at)[6]].f, (frame)[(at)[7]].f,   \
        (frame)[(at)[8]].f, (frame)[(at)[9]].f, (frame)[(at)[10]].f, (frame)[(at)[11]].f, \
        (frame)[(at)[12]].f, (frame)[(at)[13]].f)

typedef struct VmPairCall {
    bool is_safe, is_float[2];
} VmPairCall;

static inline bool vm_call_for_pair(VmThread *thread, void *function, const VmSlot *frame,
                                    const uint16_t *at, const VmPairCall *call, VmSlot *results)
{
    typedef struct {
        uint64_t words[2];
    } Integers;
    typedef struct {
        double words[2];
    } Floats;
    VmSlot pair[2];
    bool safe = vm_enter_c(thread, call->is_safe);
    if (call->is_float[0] != call->is_float[1]) {
        VmMixed both = VM_CALL_LISTED(VmMixed, function, frame, at);
        pair[call->is_float[0]].u = both.integer;
        pair[call->is_float[1]].f = both.floating;
    } else if (call->is_float[0]) {
        Floats both = VM_CALL_LISTED(Floats, function, frame, at);
        pair[0].f = both.words[0];
        pair[1].f = both.words[1];
    } else {
        Integers both = VM_CALL_LISTED(Integers, function, frame, at);
        pair[0].u = both.words[0];
        pair[1].u = both.words[1];
    }
    bool succeeded = vm_leave_c(thread, safe);
    results[0] = pair[0];
    results[1] = pair[1];
    return succeeded;
}
