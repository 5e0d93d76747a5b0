// Stopping by patching: a poll costs nothing until someone swaps the code that runs it.
//
// Code is disarmed lazily, one poll at a time, by the first thread that runs the armed form for no
// reason. So arming touches only the polls that have run since the last stop, however large the
// program is.
#include "gc/stop/way.h"

static void swap_code(const GcPatch *patch, bool armed)
{
    for (int index = 0; index < patch->swap_count; index++)
        __atomic_store_n(patch->swaps[index].word,
                         armed ? patch->swaps[index].armed : patch->swaps[index].quiet,
                         __ATOMIC_RELAXED);
}

void gc_arm_patches(GcWorld *world, bool left_out)
{
    for (GcPatch *patch = atomic_exchange(&world->quiet_patches[left_out], NULL), *next; patch;
         patch = next) {
        next = patch->next;
        swap_code(patch, true);
        atomic_store_explicit(&patch->is_quiet, false, memory_order_release);
    }
}

static bool is_wanted(const GcWorld *world, const GcPatch *patch)
{
    return patch->is_left_out ? world->alerted_threads != 0 : gc_wants_polls(world);
}

void gc_disarm_patch(GcWorld *world, GcPatch *patch)
{
    if (is_wanted(world, patch) || atomic_exchange(&patch->is_quiet, true))
        return;
    swap_code(patch, false);
    _Atomic(GcPatch *) *list = &world->quiet_patches[patch->is_left_out];
    GcPatch *first = atomic_load(list);
    do
        patch->next = first;
    while (!atomic_compare_exchange_weak(list, &first, patch));
    if (is_wanted(world, patch))
        gc_arm_patches(world, patch->is_left_out);
}

static void arm_safepoints(GcWorld *world)
{
    gc_arm_patches(world, false);
}

const GcWay gc_by_patch = {.arm = arm_safepoints};
