// The interpreter's registers, and the words in which its steps are written.
//
// There is one step for each opcode in opcodes.h. Every step is inlined into the loop in
// dispatch_loop.c, so the Machine lives in the processor's registers. Before anything that can
// reach a safepoint or raise an error, PUBLISH stores the Machine in the thread, where the
// collector, the unwinder and reports find it.
#pragma once

#include "vm/interp/code.h"
#include "vm/object/native.h"

typedef struct Machine {
    VmThread *thread;
    const VmInstruction *pc;
    VmSlot *frame;
    VmPolling polling; // These two are constants in each handler, so they need no register.
    VmLink linked;
} Machine;

typedef enum Outcome {
    GOES_ON, // To the instruction after `pc`.
    JUMPS,   // To `pc`.
    LEAVES,  // To the C code that called `vm_run`.
    FAILS,   // The thread's failure says how.
} Outcome;

// With a sanitizer's checks in every step, the one function would take many minutes to compile.
#ifdef STILLPOINT_SANITIZED
#define INLINE static __attribute__((noinline))
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define STEP(name) INLINE Outcome step_##name(__attribute__((unused)) Machine *m)
#define LIKE(name, ...)     \
    STEP(name)              \
    {                       \
        return __VA_ARGS__; \
    }

// A linked operand is named by the instruction before. The C compiler then sees that it has just
// stored that slot, and uses the value without waiting for memory.
#define OPERAND(name, member) m->frame[m->linked == VM_LINK_##name ? m->pc[-1].a : m->pc->member]
#define A m->frame[m->pc->a]
#define B OPERAND(B, b)
#define C OPERAND(C, c)
#define D OPERAND(D, d)
#define K m->pc->k
#define N m->pc->n

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PUBLISH() vm_publish(m->thread, m->pc, m->frame)
#define POLL_IS_RAISED()                                                     \
    UNLIKELY(m->polling == VM_TESTS   ? gc_polls(&m->thread->gc, UINT32_MAX) \
             : m->polling == VM_LOADS ? gc_traps(&m->thread->gc)             \
                                      : m->polling == VM_CALLS_OUT)

// Runs `work`, which may reach a safepoint, and gives false or NULL after a failure.
#define SLOWLY(work)           \
    do {                       \
        PUBLISH();             \
        if (UNLIKELY(!(work))) \
            return FAILS;      \
    } while (0)
