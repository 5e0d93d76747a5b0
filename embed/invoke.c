// `sp_call`: from the host into a script's function.
//
// A call's shape says which arguments are integers or floats. Those go straight into the frame, and
// each shape has a cache of adapters for the types of the rest, as a dynamic call in a script has.
#include "embed/embed.h"

typedef enum Passing { BY_REFERENCE, AS_INTEGER, AS_FLOAT } Passing;

static Passing passing_of(const sp_value *argument, int count)
{
    if (count > EMBED_MOST_UNBOXED || argument->handle.id)
        return BY_REFERENCE;
    return argument->kind == SP_INTEGER ? AS_INTEGER
           : argument->kind == SP_FLOAT ? AS_FLOAT
                                        : BY_REFERENCE;
}

static VmDynamicCall *new_shape(VmThread *thread, const sp_value *arguments, int count)
{
    VmRuntime *vm = thread->vm;
    VmType *const types[] = {vm->types.any, vm->types.int64, vm->types.float64};
    VmType *declared[1 + EMBED_MOST_UNBOXED] = {vm->types.any};
    for (int i = 0; i < count; i++)
        declared[1 + i] = types[passing_of(&arguments[i], count)];
    vm_lock_compiler(thread);
    VmDynamicCall *shape = vm_new_dynamic_call(vm, vm_tuple_type(vm, declared, 1 + count));
    vm_unlock_compiler(thread);
    return shape;
}

// `objects` holds the callee and each argument that is a reference, and NULL for the others.
static void *run(EmbedCall *call, void *const *objects, const sp_value *arguments, int count)
{
    VmThread *thread = call->thread;
    if (count > EMBED_MOST_UNBOXED)
        return vm_call(thread, objects, 1 + count);
    VmSlot *frame = vm_next_frame(thread);
    for (;;) {
        int number = 0;
        frame[0].p = objects[0];
        for (int i = 0; i < count; i++) {
            number = 3 * number + 1 + (int)passing_of(&arguments[i], count);
            frame[1 + i] = objects[1 + i] ? (VmSlot){.p = objects[1 + i]}
                                          : (VmSlot){.i = arguments[i].integer};
        }
        VmDynamicCall *shape = call->runtime->shapes[number];
        const VmCode *adapter = shape ? vm_cached_adapter(shape, frame) : NULL;
        if (adapter)
            return vm_run(thread, adapter, frame) ? frame[0].p : NULL;

        // Compiling may run code that overwrites the frame, so the call then starts again.
        VmSlot copy[1 + EMBED_MOST_UNBOXED];
        for (int i = 0; i <= count; i++)
            copy[i] = frame[i];
        if (!shape)
            call->runtime->shapes[number] = new_shape(thread, arguments, count);
        else if (!vm_find_adapter(thread, shape, copy))
            return NULL;
    }
}

// A script may have kept the vector, so it must stop pointing at the host's memory.
static void end_loan(const sp_value *argument, VmVector *vector, VmRuntime *vm)
{
    if (argument->kind != SP_ARRAY || argument->handle.id || vector->buffer->owner)
        return;
    vector->buffer->length = 0;
    vector->buffer = vm->empty_buffer;
}

sp_status sp_call(sp_runtime *runtime, sp_handle function, const sp_value *arguments, int count,
                  sp_value *result)
{
    EmbedCall call;
    if (!embed_enter(runtime, &call))
        return call.status;
    if (count < 0 || count > SP_MOST_ARGUMENTS || (count && !arguments)) {
        embed_fail(&call, SP_MISUSE, "a call takes from 0 to %d arguments", SP_MOST_ARGUMENTS);
        return embed_leave(&call);
    }
    void *objects[1 + SP_MOST_ARGUMENTS];
    objects[0] = embed_handle_object(&call, function);
    VmRoots roots;
    vm_push_roots(call.thread, &roots, objects, 1);
    bool ready = objects[0] != NULL;
    for (int i = 0; ready && i < count; i++) {
        bool boxed = passing_of(&arguments[i], count) == BY_REFERENCE;
        objects[1 + i] = boxed ? embed_import(&call, &arguments[i]) : NULL;
        ready = !boxed || objects[1 + i];
        roots.count += ready;
    }
    // `result` may be one of the arguments, which are still needed after the call.
    sp_value returned;
    ready = ready &&
            embed_lend(&call, run(&call, objects, arguments, count), result ? &returned : NULL);
    for (int i = 1; i < roots.count; i++)
        end_loan(&arguments[i - 1], objects[i], runtime->vm);
    if (ready && result)
        *result = returned;
    vm_pop_roots(call.thread);
    return embed_leave(&call);
}
