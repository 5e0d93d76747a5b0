// Calls from a script to the functions that the host registers.
//
// Each is an ordinary foreign call, so the policies, the events and the diagnosis apply to it. The
// natives here convert its arguments before it, and its result after it.
#include "embed/embed.h"

static EmbedCall call_of(VmThread *thread)
{
    sp_runtime *runtime = thread->vm->options.data;
    return (EmbedCall){runtime, thread, embed_host(runtime, thread), false, SP_OK};
}

static void end_loans(const EmbedCall *call, const sp_value *values, int64_t count)
{
    for (int i = 1; i <= count; i++)
        embed_free_handle(call->runtime, values[i].handle);
}

static bool raise_failure(const EmbedCall *call)
{
    if (call->thread->failure)
        return false;
    if (call->status == SP_INTERRUPTED)
        return vm_raise(call->thread, "InterruptException", NULL, 0);
    return vm_raise_message(call->thread, "ErrorException", "%s",
                            call->host->message ? call->host->message : "a host function failed");
}

_Static_assert(sizeof(sp_value) == 4 * sizeof(uint64_t), "host.jl makes room for values");

// (zeroed values, boxed tuple of arguments) -> the runtime. Value 0 is for the result.
static bool begin_host_call(VmThread *thread, VmSlot *slots)
{
    EmbedCall call = call_of(thread);
    if (!call.host)
        return vm_allocation_failed(thread);
    sp_value *values = slots[0].p;
    for (int i = 0; i < vm_type_of(slots[1].p)->field_count; i++) {
        void *argument = vm_get_field(thread, slots[1].p, i);
        if (!argument || !embed_export(&call, argument, &values[1 + i])) {
            end_loans(&call, values, i);
            return raise_failure(&call);
        }
    }
    return vm_return(slots, call.runtime);
}

// (values, count, status) -> Any
static bool end_host_call(VmThread *thread, VmSlot *slots)
{
    EmbedCall call = call_of(thread);
    call.status = (sp_status)slots[2].i;
    // A script that the function called may have ended the program.
    thread->failure = atomic_load(&thread->vm->halt);
    void *result = call.status || thread->failure ? NULL : embed_import(&call, slots[0].p);
    end_loans(&call, slots[0].p, slots[1].i);
    return result ? vm_return(slots, result) : raise_failure(&call);
}

static const VmNative natives[] = {
    {"begin_host_call", begin_host_call},
    {"end_host_call", end_host_call},
    {NULL, NULL},
};

const VmLayer embed_layer = {.natives = natives};

sp_status sp_register(sp_runtime *runtime, const char *name, sp_function *function, void *data,
                      sp_mode mode)
{
    EmbedCall call;
    if (!embed_enter(runtime, &call))
        return call.status;
    const sp_value parts[] = {sp_string(name), sp_pointer((void *)function), sp_pointer(data),
                              sp_bool(mode != SP_GC_UNSAFE)};
    void *objects[4] = {NULL};
    VmRoots roots;
    vm_push_roots(call.thread, &roots, objects, 4);
    bool ready = embed_require(&call, name, "name") &&
                 embed_require(&call, (const void *)function, "function");
    for (int i = 0; ready && i < 4; i++)
        ready = (objects[i] = embed_import(&call, &parts[i])) != NULL;
    if (ready && (objects[0] = vm_call_library(call.thread, "_host_function", objects, 4)))
        vm_set_global(call.thread, name, objects[0], true);
    vm_pop_roots(call.thread);
    return embed_leave(&call);
}
