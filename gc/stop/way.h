// The ways in which running code learns that its thread's poll word is raised.
//
// The word is always the truth, and every transition tests it. A way only decides how a poll in a
// loop or a call finds out, so each way stops threads at the same points:
//
//   poll    The code tests the word. Nothing needs arming.
//   trap    The code loads from a page. Arming protects the page, and the load faults.
//   patch   The code does nothing. Arming swaps its instruction for one that tests the word.
//
// The last two arm the polls of all threads at once. They stay armed while a stop is under way or
// any thread has another bit raised. Whoever arms gives the reason first, and whoever disarms looks
// for a reason afterwards and arms again if there is one. So no raised word is missed for long, and
// neither side takes a lock, which lets a signal handler raise a word.
#pragma once

#include "gc/stop/world.h"

// Any function may be NULL.
typedef struct GcWay {
    bool (*open)(GcWorld *world); // False if it cannot be had.
    void (*close)(GcWorld *world);
    void (*arm)(GcWorld *world);
    void (*disarm)(GcWorld *world);
} GcWay;

extern const GcWay gc_by_trap, gc_by_patch;

// way.c. Every bit but GC_POLL_STOP is changed through the first two, which keep `errno`.
void gc_raise_poll(GcThread *thread, uint32_t bits);
void gc_lower_poll(GcThread *thread, uint32_t bits);
const GcWay *gc_way_of(const GcWorld *world);
void gc_arm_polls(GcWorld *world);
void gc_disarm_polls(GcWorld *world); // Unless they are still wanted.
bool gc_wants_polls(const GcWorld *world);

enum { GC_MOST_SWAPS = 4 };

// A poll that is made by swapping code. It starts armed.
typedef struct GcPatch {
    int swap_count;
    struct {
        const void **word;
        const void *quiet, *armed;
    } swaps[GC_MOST_SWAPS];
    bool is_left_out; // The policy has no poll here, so a stop does not arm it.
    _Atomic bool is_quiet;
    struct GcPatch *next; // In the world's `quiet_patches`.
} GcPatch;

// patch.c. The second is for a thread that has run the armed form, and does nothing while that is
// wanted.
void gc_arm_patches(GcWorld *world, bool left_out);
void gc_disarm_patch(GcWorld *world, GcPatch *patch);

// trap.c
#if defined(__x86_64__)
#define GC_CAN_TRAP 1
#else
#define GC_CAN_TRAP 0
#endif
bool gc_is_trap_handler(const void *handler);

// The poll of `trap`: one load, and no branch. It compares the word that it loads with the distance
// to the slow path, only so that the handler of the fault can read that distance and go there.
static inline __attribute__((always_inline)) bool gc_traps(const GcThread *thread)
{
#if GC_CAN_TRAP
    __asm__ goto(".byte 0x81, 0x38\n" // cmpl $distance, (%rax)
                 ".long %l[slow_path] - ."
                 :
                 : "a"(thread->trap_page)
                 : "cc"
                 : slow_path);
    return false;
slow_path:
#endif
    (void)thread;
    return true;
}
