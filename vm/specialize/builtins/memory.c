// Builtins on vectors, strings and raw memory.
#include "vm/specialize/builtins/builtins.h"

static bool is_vector(const Builder *builder, const Value *value)
{
    return value->type->family == builder->vm->array_family;
}

static IrRegister buffer_of(Builder *builder, const Value *vector)
{
    return value_load(builder, builder->vm->types.any, vector->reg, offsetof(VmVector, buffer))
        ->reg;
}

static bool create(VmThread *thread, VmSlot *slots)
{
    return vm_return(slots, vm_new_vector(thread, (VmType *)vm_position(thread)->site->data,
                                          slots[0].i, slots[1].i));
}

static Value *new_vector(Builder *builder, Call call)
{
    VmRuntime *vm = builder->vm;
    VmType *element = value_as_type(builder, call.arguments[0]);
    if (!element || element->is_open || call.arguments[1]->type != vm->types.int64 ||
        call.arguments[2]->type != vm->types.int64)
        return call_mismatch(builder, call);
    VmType *type = vm_vector_type(vm, element);
    return build_native(builder, create, type, type, call.arguments + 1, 2);
}

static Value *length(Builder *builder, Call call)
{
    Value *value = call.arguments[0];
    VmType *integer = builder->vm->types.int64;
    if (value_is_text(builder, value) && value_is_constant(builder, value))
        return value_of_integer(builder, ((VmString *)value_bits(builder, value).p)->length);
    if (value_is_text(builder, value))
        return value_load(builder, integer, value->reg, offsetof(VmString, length));
    if (!is_vector(builder, value))
        return call_mismatch(builder, call);
    build_switch_point(builder, value->reg);
    return value_in(
        builder, integer,
        build_result(builder, VM_INT64, (IrInstruction){VM_LENGTH, .operands = {value->reg}}));
}

static Value *buffer(Builder *builder, Call call)
{
    if (!is_vector(builder, call.arguments[0]))
        return call_mismatch(builder, call);
    return value_in(builder, builder->vm->types.any, buffer_of(builder, call.arguments[0]));
}

static Value *address_in(Builder *builder, IrRegister object, int64_t offset)
{
    // It is never the object's own register, which is a root.
    IrInstruction add = {VM_ADD, .operands = {object, build_word(builder, offset)}};
    return value_in(builder, builder->vm->types.raw_pointer,
                    ir_is_constant(&builder->ir, object)
                        ? build_word(builder, builder->ir.registers.items[object].value.i + offset)
                        : build_result(builder, VM_UINT64, add));
}

static Value *data(Builder *builder, Call call)
{
    Value *value = call.arguments[0];
    if (value_is_text(builder, value))
        return address_in(builder, value->reg, offsetof(VmString, bytes));
    if (!is_vector(builder, value))
        return call_mismatch(builder, call);
    return value_load(builder, builder->vm->types.raw_pointer, buffer_of(builder, value),
                      offsetof(VmBuffer, data));
}

// The scalar that is all of an element, or -1 if it has several or none.
static int only_scalar(const VmType *element)
{
    if (!element->is_inline)
        return VM_REFERENCE;
    return element->leaf_count == 1 ? (int)element->leaves[0].scalar : -1;
}

// No safepoint may come between this and the last use of the address. `storage` is the vector's
// buffer, if the caller needs that too.
static IrRegister element_address(Builder *builder, Value *vector, IrRegister index,
                                  IrRegister storage)
{
    IrInstruction element = {storage ? VM_ELEMENT_IN : VM_ELEMENT,
                             .operands = {vector->reg, index, storage},
                             .k.i = vector->type->parameters[0]->size};
    return build_result(builder, VM_UINT64, element);
}

// What an access is to: a field of the element if `name` is an argument, or else all of it. Its
// type is NULL if there is no such field.
static VmField part_of_element(Builder *builder, Call call, int name)
{
    VmType *element = call.arguments[0]->type->parameters[0];
    if (name >= call.count)
        return (VmField){.type = element};
    int index = element->is_inline && value_is_constant(builder, call.arguments[name])
                    ? value_field_index(builder, element, call.arguments[name])
                    : -1;
    return index < 0 ? (VmField){0} : element->fields[index];
}

static Value *get(Builder *builder, Call call)
{
    VmRuntime *vm = builder->vm;
    Value *from = call.arguments[0], *index = call.arguments[1];
    if (index->type != vm->types.int64 ||
        !(value_is_text(builder, from) || is_vector(builder, from)))
        return call_mismatch(builder, call);
    IrInstruction access = {VM_GET_BYTE, .operands = {from->reg, index->reg}};
    if (value_is_text(builder, from))
        return value_in(builder, vm->types.uint8, build_result(builder, VM_UINT8, access));
    VmField part = part_of_element(builder, call, 2);
    if (!part.type)
        return call_mismatch(builder, call);
    int scalar = part.name ? -1 : only_scalar(part.type);
    build_switch_point(builder, from->reg);
    Value *value;
    if (scalar >= 0) {
        access.opcode = vm_access(VM_GET_INT8, scalar);
        value = value_around(builder, part.type, build_result(builder, scalar, access));
    } else {
        value = value_load(builder, part.type, element_address(builder, from, index->reg, 0),
                           part.offset);
        build_for_references(builder, VM_CHECK_DEFINED, value);
    }
    return vm_is_bottom(part.type) ? build_unreachable(builder) : value;
}

// With no index, appends.
static Value *set(Builder *builder, Call call)
{
    VmRuntime *vm = builder->vm;
    Value *vector = call.arguments[0], *given = call.count > 2 ? call.arguments[2] : NULL;
    VmField part = is_vector(builder, vector) ? part_of_element(builder, call, 3) : (VmField){0};
    if (!part.type || (given && given->type != vm->types.int64))
        return call_mismatch(builder, call);
    Value *value = value_check(builder, call.arguments[1], part.type, "setindex!");
    if (!value)
        return NULL;
    Registers stored = value_stored(builder, value, part.type);
    build_switch_point(builder, vector->reg);
    int scalar = part.name ? -1 : only_scalar(part.type);
    if (!given && scalar >= VM_INT64) {
        build(builder, (IrInstruction){scalar == VM_REFERENCE ? VM_PUSH_REFERENCE : VM_PUSH_WORD,
                                       .operands = {vector->reg, stored.items[0]}});
        return vector;
    }
    IrRegister index = given ? given->reg
                             : build_result(builder, VM_INT64,
                                            (IrInstruction){VM_APPEND, .operands = {vector->reg}});
    if (scalar >= 0) {
        build(builder, (IrInstruction){vm_access(VM_SET_INT8, scalar),
                                       .operands = {vector->reg, index, stored.items[0]}});
        return vector;
    }
    bool has_references = !part.type->is_inline || part.type->layout.reference_count;
    IrRegister storage = has_references ? buffer_of(builder, vector) : 0,
               address = element_address(builder, vector, index, storage);
    IrRegister owner =
        storage ? value_load(builder, vm->types.any, storage, offsetof(VmBuffer, owner))->reg : 0;
    value_store(builder, part.type, stored, address, part.offset, owner);
    return vector;
}

static Value *drop_last(Builder *builder, Call call)
{
    Value *vector = call.arguments[0];
    if (!is_vector(builder, vector))
        return call_mismatch(builder, call);
    const GcLayout *storage = &vector->type->buffer->layout;
    int64_t words = storage->element ? storage->element_size / sizeof(void *) : 0;
    build(builder, (IrInstruction){VM_DROP_LAST, .operands = {vector->reg}, .k.i = words});
    return vector;
}

static bool is_pointer(const Builder *builder, const Value *value)
{
    return value->type->family == builder->vm->types.raw_pointer->family;
}

static Value *load_plain(Builder *builder, Call call)
{
    VmType *type = value_as_type(builder, call.arguments[0]);
    if (!type || !vm_is_plain(builder->vm, type) || !is_pointer(builder, call.arguments[1]))
        return call_mismatch(builder, call);
    build_switch_point(builder, call.arguments[1]->reg);
    return value_load(builder, type, call.arguments[1]->reg, 0);
}

static Value *store_plain(Builder *builder, Call call)
{
    Value *pointer = call.arguments[0], *value = call.arguments[1];
    if (!vm_is_plain(builder->vm, value->type) || !is_pointer(builder, pointer))
        return call_mismatch(builder, call);
    build_switch_point(builder, pointer->reg);
    value_store(builder, value->type, value_stored(builder, value, value->type), pointer->reg, 0,
                0);
    return pointer;
}

static Value *address(Builder *builder, Call call)
{
    return address_in(builder, value_box(builder, call.arguments[0]), 0);
}

// Gives its argument, a pointer that the script has taken from an object.
static Value *taken(Builder *builder, Call call)
{
    if (vm_objects_move(builder->vm) && is_pointer(builder, call.arguments[0]))
        build_event(builder, GC_EVENT_ADDRESS_TAKEN, call.arguments[0]->reg, NULL);
    return call.arguments[0];
}

static Value *object(Builder *builder, Call call)
{
    if (!is_pointer(builder, call.arguments[0]))
        return call_mismatch(builder, call);
    IrRegister reg = build_result(builder, VM_REFERENCE,
                                  (IrInstruction){VM_MOVE, .operands = {call.arguments[0]->reg}});
    return value_in(builder, builder->vm->types.any, reg);
}

static bool intern(VmThread *thread, VmSlot *slots)
{
    const VmString *text = slots[0].p;
    vm_lock_compiler(thread);
    slots[0].p = vm_symbol_of(vm_intern(thread->vm, text->bytes, (size_t)text->length));
    return vm_unlock_within_budget(thread);
}

static Value *symbol(Builder *builder, Call call)
{
    Value *text = call.arguments[0];
    if (!value_is_text(builder, text))
        return call_mismatch(builder, call);
    if (!value_is_constant(builder, text))
        return build_native(builder, intern, NULL, builder->vm->types.symbol, &text, 1);
    const VmString *known = value_bits(builder, text).p;
    return value_of_name(builder, vm_intern(builder->vm, known->bytes, (size_t)known->length));
}

const VmBuiltin vm_memory_builtins[] = {
    {"_symbol", symbol, 1, 1, ALL_EXACT, 0},
    {"_vector", new_vector, 3, 3, ALL_EXACT, 0},
    {"_length", length, 1, 1, ALL_EXACT, 0},
    {"_buffer", buffer, 1, 1, ALL_EXACT, 0},
    {"_data", data, 1, 1, ALL_EXACT, 0},
    {"_get", get, 2, 3, ALL_EXACT, 0},
    {"_set!", set, 3, 4, FIRST | THIRD, 0},
    {"_push!", set, 2, 2, FIRST, 0},
    {"_drop_last!", drop_last, 1, 1, ALL_EXACT, 0},
    {"_load", load_plain, 2, 2, ALL_EXACT, 0},
    {"_store!", store_plain, 2, 2, ALL_EXACT, 0},
    {"_address", address, 1, 1, 0, 0},
    {"_taken", taken, 1, 1, 0, 0},
    {"_object", object, 1, 1, ALL_EXACT, 0},
    {0},
};
