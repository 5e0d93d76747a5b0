// The environment, and the list of all the library's natives.
#include "vm/base/base.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

const VmNative vm_system_natives[] = {
    {"environment_get", environment_get},
    {"environment_set", environment_set},
    {"environment_entry", environment_entry},
    {NULL, NULL},
};

const VmNative *const vm_base_natives[] = {
    vm_text_natives,
    vm_unicode_natives,
    vm_number_text_natives,
    vm_math_natives,
    vm_hash_table_natives,
    vm_sort_natives,
    vm_storage_natives,
    vm_system_natives,
    vm_printf_natives,
    vm_random_natives,
    NULL,
};
