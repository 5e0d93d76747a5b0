// Random bits, the environment and refusals, and the list of all the library's natives.
#include "vm/base/base.h"
#include "vm/object/method.h"
#include "vm/specialize/specialize.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static uint64_t rotate(uint64_t x, int count)
{
    return x << count | x >> (64 - count);
}

// Under a search the seed comes from the virtual clock, so that a schedule repeats exactly.
static bool seed_random(VmThread *thread)
{
    if (!gc_options(thread->gc.heap)->observer.scheduler)
        return getrandom(thread->random, sizeof thread->random, 0) >= 0;
    uint64_t seed = (uint64_t)gc_now_ns(thread->gc.heap);
    for (int i = 0; i < 4; i++)
        thread->random[i] = seed = rotate((seed + 1) * UINT64_C(0x9e3779b97f4a7c15), 29);
    return true;
}

// Blackman and Vigna's xoshiro256++, with a state for each thread.
static bool random_bits(VmThread *thread, VmSlot *slots)
{
    uint64_t *state = thread->random;
    if (!(state[0] | state[1] | state[2] | state[3]) && !seed_random(thread))
        return vm_raise_message(thread, "ErrorException", "no seed for rand: %m");
    slots[0].u = rotate(state[0] + state[3], 23) + state[0];
    uint64_t shifted = state[1] << 17;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotate(state[3], 45);
    return true;
}

// The C library's environment is not safe against a concurrent change, and the compiler's lock is
// the one at hand that no holder keeps across a safepoint. glibc never frees a variable's text.

// (name, default) -> (value, found)
static bool environment_get(VmThread *thread, VmSlot *slots)
{
    const VmString *name = slots[0].p;
    vm_lock_compiler(thread);
    const char *value = strlen(name->bytes) == (size_t)name->length ? getenv(name->bytes) : NULL;
    vm_unlock_compiler(thread);
    if (!vm_return(slots, value ? vm_new_string(thread, value, strlen(value)) : slots[1].p))
        return false;
    slots[1].i = value != NULL;
    return true;
}

// (name, value, whether to set it and not remove it)
static bool environment_set(VmThread *thread, VmSlot *slots)
{
    const VmString *name = slots[0].p, *value = slots[1].p;
    bool valid =
        strlen(name->bytes) + strlen(value->bytes) == (size_t)(name->length + value->length);
    vm_lock_compiler(thread);
    valid =
        valid && (slots[2].i ? setenv(name->bytes, value->bytes, 1) : unsetenv(name->bytes)) == 0;
    vm_unlock_compiler(thread);
    return valid || vm_raise_message(thread, "ArgumentError",
                                     "cannot set the environment variable \"%s\"", name->bytes);
}

// (index from 0) -> "NAME=value", or "" past the last
static bool environment_entry(VmThread *thread, VmSlot *slots)
{
    vm_lock_compiler(thread);
    char **entry = environ;
    for (int64_t i = 0; entry && *entry && i < slots[0].i; i++)
        entry++;
    const char *text = entry && *entry ? *entry : "";
    vm_unlock_compiler(thread);
    return vm_return(slots, vm_new_string(thread, text, strlen(text)));
}

static bool refuse(VmThread *thread, VmSlot *slots)
{
    return vm_refuse(thread, "%s", ((const VmString *)slots[0].p)->bytes);
}

// Whether the type is that of a function, as opposed to a struct that is a subtype of Function.
static bool is_declared_function(VmThread *thread, VmSlot *slots)
{
    (void)thread;
    const VmFamily *family = ((const VmType *)slots[0].p)->family;
    slots[0].i = family->is_function || family->is_closure;
    return true;
}

// (the tuple type of a callee and its arguments)
static bool has_method(VmThread *thread, VmSlot *slots)
{
    if (!vm_begin_compiling(thread))
        return false;
    slots[0].i = vm_find_method(thread->vm, slots[0].p, false)->method != NULL;
    return vm_end_compiling(thread);
}

const VmNative vm_system_natives[] = {
    {"has_method", has_method},
    {"random_bits", random_bits},
    {"environment_get", environment_get},
    {"environment_set", environment_set},
    {"environment_entry", environment_entry},
    {"refuse", refuse},
    {"is_declared_function", is_declared_function},
    {NULL, NULL},
};

const VmNative *const vm_base_natives[] = {
    vm_text_natives,        vm_unicode_natives,
    vm_number_text_natives, vm_math_natives,
    vm_hash_table_natives,  vm_sort_natives,
    vm_storage_natives,     vm_system_natives,
    vm_printf_natives,      NULL,
};
