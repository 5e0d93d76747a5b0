// `sp_call`: from the host into a script's function.
//
// A call's shape says which arguments are integers or floats. Those go straight into the frame, and
// each shape has a cache of adapters for the types of the rest, as a dynamic call in a script has.
// A call that takes and gives only numbers is also noted by the thread, and then allocates nothing.
#include "embed/embed.h"

#include "vm/specialize/specialize.h"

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

static void note_direct_call(EmbedCall *call, sp_handle handle, const VmCode *adapter)
{
    sp_runtime *runtime = call->runtime;
    VmRuntime *vm = runtime->vm;
    EmbedDirectCall *entry = &call->host->direct_calls[handle.id % EMBED_DIRECT_CALLS];
    EmbedDirectCall direct = {handle, .count = adapter->declared->count - 1};
    VmType *result = adapter->inferred;
    direct.result = result == vm->types.int64     ? SP_INTEGER
                    : result == vm->types.float64 ? SP_FLOAT
                                                  : SP_NOTHING;
    // An entry that still works stays, so that two calls do not keep replacing each other.
    if ((entry->code && !entry->code->is_stale && entry->epoch == runtime->epoch) ||
        (!direct.result && result != vm->types.nothing) || !vm_begin_compiling(call->thread))
        return;
    if (!adapter->is_stale)
        direct.code = vm_adapter(vm, adapter->declared, adapter->signature, result);
    vm_end_compiling(call->thread);
    for (int i = 0; i < direct.count; i++)
        direct.arguments[i] =
            adapter->declared->parameters[1 + i] == vm->types.int64 ? SP_INTEGER : SP_FLOAT;

    pthread_mutex_lock(&runtime->slots_lock);
    EmbedSlot *slot = embed_slot_of(runtime, handle);
    direct.function = embed_find_handle(runtime, handle);
    direct.epoch = runtime->epoch;
    if (slot && direct.function && direct.code) {
        slot->is_called_directly = true;
        *entry = direct;
    }
    pthread_mutex_unlock(&runtime->slots_lock);
}

// `objects` holds the callee and each argument that is a reference, and NULL for the others.
static void *run(EmbedCall *call, sp_handle function, void *const *objects,
                 const sp_value *arguments, int count)
{
    VmThread *thread = call->thread;
    if (count > EMBED_MOST_UNBOXED)
        return vm_call(thread, objects, 1 + count);
    VmSlot slots[1 + EMBED_MOST_UNBOXED] = {{.p = objects[0]}};
    int number = 0;
    for (int i = 0; i < count; i++) {
        number = 3 * number + 1 + (int)passing_of(&arguments[i], count);
        slots[1 + i] =
            objects[1 + i] ? (VmSlot){.p = objects[1 + i]} : (VmSlot){.i = arguments[i].integer};
    }
    VmDynamicCall *shape = call->runtime->shapes[number];
    if (!shape) {
        shape = new_shape(thread, arguments, count);
        call->runtime->shapes[number] = shape;
    }
    const VmCode *adapter = vm_cached_adapter(shape, slots);
    if (!adapter)
        adapter = vm_find_adapter(thread, shape, slots);
    else if (shape->key_count == 1)
        note_direct_call(call, function, adapter);
    if (thread->failure)
        return NULL;
    VmSlot *frame = vm_next_frame(thread);
    for (int i = 0; i <= count; i++)
        frame[i] = slots[i];
    return vm_run(thread, adapter, frame) ? frame[0].p : NULL;
}

// A script may have kept the vector, so it must stop pointing at the host's memory.
static void end_loan(const sp_value *argument, VmVector *vector, VmRuntime *vm)
{
    if (argument->kind != SP_ARRAY || argument->handle.id || vector->buffer->owner)
        return;
    vector->buffer->length = 0;
    vector->buffer = vm->empty_buffer;
}

static __attribute__((noinline)) sp_status call_in_general(sp_runtime *runtime, sp_handle function,
                                                           const sp_value *arguments, int count,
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
    ready = ready && embed_lend(&call, run(&call, function, objects, arguments, count),
                                result ? &returned : NULL);
    for (int i = 1; i < roots.count; i++)
        end_loan(&arguments[i - 1], objects[i], runtime->vm);
    if (ready && result)
        *result = returned;
    vm_pop_roots(call.thread);
    return embed_leave(&call);
}

static __attribute__((noinline)) sp_status leave_after_failure(sp_runtime *runtime,
                                                               VmThread *thread)
{
    return embed_leave(&(EmbedCall){runtime, thread, thread->host, true, SP_OK});
}

// Writes the numbers after the callee's slot, or gives false if the call is another one.
static bool pass_numbers(const EmbedDirectCall *direct, sp_handle function,
                         const sp_value *arguments, int count, VmSlot *frame)
{
    if (direct->handle.id != function.id || direct->count != count || !direct->code ||
        direct->code->is_stale || (count && !arguments))
        return false;
    for (int i = 0; i < count; i++) {
        if (arguments[i].kind != direct->arguments[i] || arguments[i].handle.id)
            return false;
        frame[1 + i].i = arguments[i].integer;
    }
    return true;
}

// This is `embed_enter` and `embed_leave` for a thread that comes from outside with nothing
// pending. Its frame is filled while it is still safe, since no collector looks that far up its
// stack.
sp_status sp_call(sp_runtime *runtime, sp_handle function, const sp_value *arguments, int count,
                  sp_value *result)
{
    VmThread *thread = runtime ? vm_this_thread(runtime->vm) : NULL;
    EmbedThread *host = thread ? thread->host : NULL;
    if (!host || vm_position(thread) != &vm_outermost || thread->gc.poll)
        return call_in_general(runtime, function, arguments, count, result);
    const EmbedDirectCall *direct = &host->direct_calls[function.id % EMBED_DIRECT_CALLS];
    VmSlot *frame = thread->stack + VM_BOUNDARY_SLOTS;
    if (!pass_numbers(direct, function, arguments, count, frame))
        return call_in_general(runtime, function, arguments, count, result);

    // The function is known to be alive only if its handle still is once the thread is unsafe.
    gc_leave_safe(&thread->gc);
    if (direct->epoch != runtime->epoch) {
        gc_enter_safe(&thread->gc);
        return call_in_general(runtime, function, arguments, count, result);
    }
    sp_kind kind = direct->result;
    frame[0].p = direct->function;
    host->depth = 1;
    if (!vm_run(thread, direct->code, frame))
        return leave_after_failure(runtime, thread);
    if (result)
        *result = (sp_value){kind, .integer = frame[0].i};
    host->depth = 0;
    gc_enter_safe(&thread->gc);
    return SP_OK;
}
