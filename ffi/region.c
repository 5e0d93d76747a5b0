// The manual transitions, as Julia's C interface spells them.
//
// Each `enter` gives the state that it found, and each `leave` takes the state to go back to, so
// that pairs nest. gc/region.h says what being in a region means.
#include "ffi/internal.h"

#include <string.h>

enum { JULIA_UNSAFE = 0, JULIA_SAFE = 2 };

static bool change_to(VmThread *thread, VmSlot *slots, bool safe)
{
    bool was_safe = thread->gc.region != NULL;
    if (safe && !was_safe)
        gc_begin_region(&thread->gc, &vm_position(thread)->site->place->place);
    else if (!safe && was_safe)
        gc_end_region(&thread->gc);
    slots[0].i = was_safe ? JULIA_SAFE : JULIA_UNSAFE;
    return vm_poll(thread, !safe);
}

static bool enter_safe(VmThread *thread, VmSlot *slots)
{
    return change_to(thread, slots, true);
}

static bool enter_unsafe(VmThread *thread, VmSlot *slots)
{
    return change_to(thread, slots, false);
}

static bool leave(VmThread *thread, VmSlot *slots)
{
    return change_to(thread, slots, slots[0].i != JULIA_UNSAFE);
}

static bool safepoint(VmThread *thread, VmSlot *slots)
{
    (void)slots;
    return vm_poll(thread, true);
}

VmNativeFunction *foreign_transition(const char *name)
{
    static const VmNative transitions[] = {
        {"jl_gc_safe_enter", enter_safe},     {"jl_gc_safe_leave", leave},
        {"jl_gc_unsafe_enter", enter_unsafe}, {"jl_gc_unsafe_leave", leave},
        {"jl_gc_safepoint", safepoint},
    };
    for (size_t i = 0; i < sizeof transitions / sizeof *transitions; i++)
        if (strcmp(transitions[i].name, name) == 0)
            return transitions[i].function;
    return NULL;
}
