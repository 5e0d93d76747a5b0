// Handles, and values on their way between the host and the heap.
//
// A handle is a slot's number and the slot's generation, which changes whenever the slot is freed.
// Generations start from the runtime's address, so another runtime's handle is stale here too.
#include "embed/embed.h"

#include <stdlib.h>
#include <string.h>

bool embed_fail_as_stale(EmbedCall *call)
{
    return embed_fail(call, SP_MISUSE, "this handle is stale, or belongs to another runtime");
}

static bool add_free_slot(sp_runtime *runtime)
{
    EmbedTable *old = runtime->table;
    if (!old || runtime->slot_count == old->capacity) {
        uint32_t capacity = old ? 2 * old->capacity : 16;
        EmbedTable *table =
            capacity ? calloc(1, sizeof *table + capacity * sizeof(EmbedSlot)) : NULL;
        if (!table)
            return false;
        *table = (EmbedTable){old, capacity};
        if (old)
            memcpy(table->slots, old->slots, old->capacity * sizeof(EmbedSlot));
        runtime->table = table;
    }
    runtime->table->slots[runtime->slot_count].generation =
        (uint32_t)((uintptr_t)runtime * 0x9e3779b97f4a7c15 >> 32);
    runtime->first_free = ++runtime->slot_count;
    return true;
}

bool embed_new_handle(EmbedCall *call, void *object, sp_handle *handle)
{
    sp_runtime *runtime = call->runtime;
    if (!object)
        return false;
    pthread_mutex_lock(&runtime->slots_lock);
    bool found = runtime->first_free || add_free_slot(runtime);
    if (found) {
        EmbedSlot *slot = &runtime->table->slots[runtime->first_free - 1];
        handle->id = (uint64_t)slot->generation << 32 | runtime->first_free;
        runtime->first_free = slot->next_free;
        atomic_store_explicit(&slot->object, object, memory_order_release);
    }
    pthread_mutex_unlock(&runtime->slots_lock);
    return found || embed_fail(call, SP_ERROR, "out of memory for a handle");
}

bool embed_free_handle(sp_runtime *runtime, sp_handle handle)
{
    if (!handle.id)
        return false;
    pthread_mutex_lock(&runtime->slots_lock);
    EmbedSlot *slot = embed_slot_of(runtime, handle);
    bool found = slot && embed_find_handle(runtime, handle);
    if (found) {
        atomic_store_explicit(&slot->generation, slot->generation + 1, memory_order_release);
        atomic_store_explicit(&slot->object, NULL, memory_order_release);
        if (slot->is_called_directly)
            runtime->epoch++;
        slot->is_called_directly = false;
        slot->next_free = runtime->first_free;
        runtime->first_free = (uint32_t)handle.id;
    }
    pthread_mutex_unlock(&runtime->slots_lock);
    return found;
}

// The host may have a pointer to the bytes or the elements, for as long as it has the handle.
void embed_visit_handles(void *data, GcMarker *marker)
{
    const sp_runtime *runtime = data;
    for (uint32_t i = 0; i < runtime->slot_count; i++)
        vm_visit_pinned(marker, runtime->table->slots[i].object);
}

static VmType *element_type(const VmRuntime *vm, sp_element element)
{
    VmType *const types[] = {
        vm->types.int8,   vm->types.uint8,   vm->types.int16, vm->types.uint16, vm->types.int32,
        vm->types.uint32, vm->types.float32, vm->types.int64, vm->types.uint64, vm->types.float64};
    return (unsigned)element <= SP_FLOAT64 ? types[element] : NULL;
}

static bool is_number(const VmRuntime *vm, const VmType *type)
{
    return type->kind == VM_TYPE_DATA && type->family->is_scalar &&
           element_type(vm, (sp_element)type->family->scalar) == type;
}

static void *import_array(EmbedCall *call, const sp_value *value)
{
    VmRuntime *vm = call->thread->vm;
    vm_lock_compiler(call->thread);
    VmType *type = vm_lay_out(vm, vm_vector_type(vm, element_type(vm, value->element)));
    vm_unlock_compiler(call->thread);
    return vm_wrap_vector(call->thread, type, value->pointer, (int64_t)value->length);
}

void *embed_import(EmbedCall *call, const sp_value *value)
{
    VmThread *thread = call->thread;
    VmRuntime *vm = thread->vm;
    if (value->handle.id || value->kind == SP_OBJECT)
        return embed_handle_object(call, value->handle);
    switch (value->kind) {
    case SP_NOTHING:
        return vm->nothing;
    case SP_BOOL:
        return vm->booleans[value->boolean];
    case SP_INTEGER:
        return vm_box(thread, thread->vm->types.int64, &value->integer);
    case SP_FLOAT:
        return vm_box(thread, vm->types.float64, &value->real);
    case SP_POINTER:
        return vm_box(thread, vm->types.raw_pointer, &value->pointer);
    case SP_STRING:
        if (value->string)
            return vm_new_string(thread, value->string, value->length);
        break;
    case SP_ARRAY:
        if (element_type(vm, value->element) && (value->pointer || !value->length) &&
            value->length <= INT64_MAX / 8)
            return import_array(call, value);
        break;
    default:
        break;
    }
    embed_fail(call, SP_MISUSE, "this sp_value has an unknown kind, or a NULL for its contents");
    return NULL;
}

// Gives the kind as which the host gets the object by value, or else SP_OBJECT.
static sp_kind read_scalar(const VmRuntime *vm, void *object, VmSlot *slot)
{
    const VmType *type = vm_type_of(object);
    if (type == vm->types.nothing)
        return SP_NOTHING;
    if (!type->family->is_scalar)
        return SP_OBJECT;
    *slot = vm_load_scalar(type->family->scalar, object);
    if (!is_number(vm, type))
        return type == vm->types.boolean                       ? SP_BOOL
               : type->family == vm->types.raw_pointer->family ? SP_POINTER
                                                               : SP_OBJECT;
    return vm_scalar_is_float(type->family->scalar)  ? SP_FLOAT
           : type == vm->types.uint64 && slot->i < 0 ? SP_OBJECT
                                                     : SP_INTEGER;
}

static sp_value view(const VmRuntime *vm, void *object)
{
    const VmType *type = vm_type_of(object);
    if (type == vm->types.string) {
        const VmString *string = object;
        return (sp_value){SP_STRING, .string = string->bytes, .length = (size_t)string->length};
    }
    if (type->family != vm->array_family || !is_number(vm, vm_element_type(object)))
        return sp_make(SP_OBJECT);
    const VmBuffer *buffer = ((VmVector *)object)->buffer;
    return sp_array((sp_element)vm_element_type(object)->family->scalar, buffer->data,
                    (size_t)buffer->length);
}

bool embed_export(EmbedCall *call, void *object, sp_value *value)
{
    VmSlot slot = {0};
    sp_kind kind = read_scalar(call->thread->vm, object, &slot);
    *value = kind == SP_BOOL ? sp_bool(slot.i) : (sp_value){kind, .integer = slot.i};
    if (kind != SP_OBJECT)
        return true;
    *value = view(call->thread->vm, object);
    return embed_new_handle(call, object, &value->handle);
}

bool embed_lend(EmbedCall *call, void *object, sp_value *result)
{
    if (!object || !result)
        return object != NULL;
    embed_free_handle(call->runtime, call->host->loan);
    bool exported = embed_export(call, object, result);
    call->host->loan = result->handle;
    return exported;
}

sp_status sp_keep(sp_runtime *runtime, sp_value value, sp_handle *handle)
{
    EmbedCall call;
    if (!embed_enter(runtime, &call))
        return call.status;
    if (embed_require(&call, handle, "handle"))
        embed_new_handle(&call, embed_import(&call, &value), handle);
    return embed_leave(&call);
}

sp_status sp_read(sp_runtime *runtime, sp_handle handle, sp_value *result)
{
    EmbedCall call;
    if (!embed_enter(runtime, &call))
        return call.status;
    embed_lend(&call, embed_handle_object(&call, handle), result);
    return embed_leave(&call);
}

sp_status sp_release(sp_runtime *runtime, sp_handle handle)
{
    EmbedCall call;
    if (!embed_enter(runtime, &call))
        return call.status;
    if (!embed_free_handle(runtime, handle))
        embed_fail_as_stale(&call);
    return embed_leave(&call);
}
