// Calls from a script to the functions that the host registers.
//
// As in a foreign call, the arguments are converted before the thread goes GC-safe, and the result
// after it is unsafe again.
#include "embed/embed.h"

static bool export_arguments(EmbedCall *call, void *tuple, sp_value *arguments, int count)
{
    for (int i = 0; i < count; i++) {
        void *argument = vm_get_field(call->thread, tuple, i);
        if (!argument || !embed_export(call, argument, &arguments[i]))
            return false;
    }
    return true;
}

// (function, data, mode, boxed tuple of arguments) -> Any
static bool call_host(VmThread *thread, VmSlot *slots)
{
    sp_runtime *runtime = thread->vm->options.data;
    EmbedCall call = {runtime, thread, embed_host(runtime, thread), false, SP_OK};
    int count = vm_type_of(slots[3].p)->field_count;
    if (!call.host)
        return vm_allocation_failed(thread);
    if (count > SP_MOST_ARGUMENTS)
        return vm_raise_message(thread, "ArgumentError",
                                "a host function takes at most %d arguments", SP_MOST_ARGUMENTS);
    sp_value arguments[count + 1], result = sp_make(SP_NOTHING);
    for (int i = 0; i < count; i++)
        arguments[i] = result;

    void *value = NULL;
    if (vm_may_work(thread, "a call of a host function") &&
        export_arguments(&call, slots[3].p, arguments, count)) {
        sp_gc_safe policy = runtime->options.gc_safe;
        bool safe =
            policy == SP_GC_SAFE_TAGGED ? slots[2].i == SP_GC_SAFE : policy == SP_GC_SAFE_ALWAYS;
        call.host->depth++;
        if (safe)
            gc_enter_safe(&thread->gc);
        call.status = ((sp_function *)slots[0].p)(runtime, slots[1].p, arguments, count, &result);
        if (safe)
            gc_leave_safe(&thread->gc);
        call.host->depth--;
        if (!thread->failure)
            thread->failure = atomic_load(&thread->vm->halt);
        if (call.status == SP_OK && !thread->failure)
            value = embed_import(&call, &result);
    }
    for (int i = 0; i < count; i++)
        embed_free_handle(runtime, arguments[i].handle);

    if (value || thread->failure)
        return vm_return(slots, value);
    if (call.status == SP_INTERRUPTED)
        return vm_raise(thread, "InterruptException", NULL, 0);
    return vm_raise_message(thread, "ErrorException", "%s",
                            call.host->message ? call.host->message : "a host function failed");
}

static const VmNative natives[] = {{"call_host", call_host}, {NULL, NULL}};

const VmLayer embed_layer = {.natives = natives};

sp_status sp_register(sp_runtime *runtime, const char *name, sp_function *function, void *data,
                      sp_mode mode)
{
    EmbedCall call;
    if (!embed_enter(runtime, &call))
        return call.status;
    const sp_value parts[] = {sp_string(name), sp_pointer((void *)function), sp_pointer(data),
                              sp_integer(mode == SP_GC_UNSAFE)};
    void *objects[4] = {NULL};
    VmRoots roots;
    vm_push_roots(call.thread, &roots, objects, 4);
    bool ready = embed_require(&call, name, "name") &&
                 embed_require(&call, (const void *)function, "function");
    for (int i = 0; ready && i < 4; i++)
        ready = (objects[i] = embed_import(&call, &parts[i])) != NULL;
    if (ready && (objects[0] = vm_call_library(call.thread, "_HostFunction", objects, 4)))
        vm_set_global(call.thread, name, objects[0], true);
    vm_pop_roots(call.thread);
    return embed_leave(&call);
}
