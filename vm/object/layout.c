// Lays types out as C would, so that a plain struct can be handed to C as it is.
//
// A field is stored in place if its type is exact and immutable. Anything else, every union
// included, is one reference, which a racing task can only ever read whole.
//
// Julia differs for a union of plain types, which it stores in place. Reflection gives Julia's
// figures. A mutable struct leaves Julia's room for such a field empty and keeps the field at its
// end, so its other fields lie where Julia has them.
#include "vm/object/object.h"
#include "vm/object/runtime.h"

#include <string.h>
#include <sys/param.h>

VmSlot vm_load_scalar(VmScalar scalar, const void *address)
{
    VmSlot bits = {0};
    memcpy(&bits, address, vm_scalar_size(scalar));
    return vm_widen(scalar, bits);
}

void vm_store_scalar(VmScalar scalar, void *address, VmSlot value)
{
    if (scalar == VM_FLOAT32)
        memcpy(address, &(float){(float)value.f}, sizeof(float));
    else
        memcpy(address, &value, vm_scalar_size(scalar));
}

static bool can_be_inline(const VmType *type)
{
    return type->is_exact && !type->family->is_mutable && !type->family->is_boxed;
}

uint32_t vm_stored_size(const VmType *type)
{
    return type->is_inline ? type->size : sizeof(void *);
}

void vm_find_fields(VmRuntime *vm, Arena *arena, VmType *type)
{
    VmFamily *family = type->family;
    VmType *tuple = vm_is_fixed_tuple(vm, type) ? type : NULL;
    VmString **names = NULL;
    if (family == vm->named_tuple_family && type->is_exact) {
        tuple = type->parameters[1];
        names = type->parameters[0]->value;
    }
    type->field_count = tuple ? tuple->count : family->field_count;
    type->fields = ARENA_NEW(arena, VmField, type->field_count);
    for (int i = 0; i < type->field_count; i++) {
        VmField *field = &type->fields[i];
        field->name = names ? names[i]->bytes : family->field_names ? family->field_names[i] : NULL;
        field->type = tuple
                          ? tuple->parameters[i]
                          : vm_substitute(vm, family->field_types[i], family->template->parameters,
                                          type->parameters, type->count);
    }
}

static VmType *lay_out(VmRuntime *vm, VmType *type, int depth);

// Whatever walks the parts of a value relies on this limit, so it is enforced and not just noted.
static void limit_parts(VmRuntime *vm, VmType *type, int depth)
{
    type->is_too_large = depth > VM_DEEPEST_TYPE;
    for (int i = 0; i < type->field_count && !type->is_too_large; i++) {
        VmType *part = type->fields[i].type;
        if (!can_be_inline(part))
            continue;
        type->part_count += lay_out(vm, part, depth + 1)->part_count + 1;
        type->part_depth = MAX(type->part_depth, part->part_depth + 1);
        type->is_too_large = part->is_too_large || type->part_count > VM_LARGEST_TYPE ||
                             type->part_depth > VM_DEEPEST_TYPE;
    }
    for (int i = 0; type->is_too_large && i < type->field_count; i++)
        type->fields[i].type = vm->types.any;
}

static uint32_t align(uint32_t offset, uint32_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

// Whether the type is plain. It is not laid out to find that, since it may hold the very struct
// that is being laid out.
static bool is_made_of_scalars(VmRuntime *vm, VmType *type, int depth)
{
    if (!can_be_inline(type) || type->family == vm->type_family || depth > VM_DEEPEST_TYPE)
        return false;
    if (type->is_laid_out)
        return type->alignment && !type->layout.reference_count;
    if (!type->fields && !type->family->is_scalar)
        vm_find_fields(vm, &vm->arena, type);
    for (int i = 0; i < type->field_count; i++)
        if (!is_made_of_scalars(vm, type->fields[i].type, depth + 1))
            return false;
    lay_out(vm, type, 0);
    return true;
}

VmStorage vm_julia_storage(VmRuntime *vm, VmType *type)
{
    const VmStorage reference = {sizeof(void *), sizeof(void *), false};
    if (can_be_inline(type))
        return (VmStorage){lay_out(vm, type, 0)->julia_size, type->julia_alignment, false};
    if (type->kind != VM_TYPE_UNION || !type->count)
        return reference;
    VmStorage largest = {0, 1, true};
    for (int i = 0; i < type->count; i++) {
        VmType *member = type->parameters[i];
        if (!is_made_of_scalars(vm, member, 0))
            return reference;
        largest.size = MAX(largest.size, member->size);
        largest.alignment = MAX(largest.alignment, member->alignment);
    }
    return largest;
}

// Gives each field Julia's offset, and its own. The result is the end of the last field.
static uint32_t find_offsets(VmRuntime *vm, VmType *type)
{
    uint32_t julia_end = 0, julia_alignment = 1;
    bool differs[type->field_count + 1];
    for (int i = 0; i < type->field_count; i++) {
        VmField *field = &type->fields[i];
        VmStorage storage = vm_julia_storage(vm, field->type);
        field->offset = field->julia_offset = align(julia_end, storage.alignment);
        julia_end = field->julia_offset + storage.size + storage.has_tag;
        julia_alignment = MAX(julia_alignment, storage.alignment);
        differs[i] = storage.has_tag || (field->type->is_inline && field->type->differs_from_julia);
        type->differs_from_julia |= differs[i];
    }
    type->julia_alignment = julia_alignment;
    type->julia_size = align(julia_end, julia_alignment);

    uint32_t end = type->family->is_mutable ? julia_end : 0;
    type->alignment = 1;
    for (int i = 0; i < type->field_count; i++) {
        VmField *field = &type->fields[i];
        uint32_t alignment = field->type->is_inline ? field->type->alignment : sizeof(void *);
        type->alignment = MAX(type->alignment, alignment);
        if (differs[i] || !type->family->is_mutable) {
            field->offset = align(end, alignment);
            end = field->offset + vm_stored_size(field->type);
        }
    }
    return end;
}

static void place_fields(VmRuntime *vm, VmType *type)
{
    LIST_OF(VmLeaf) leaves = {0};
    LIST_OF(uint32_t) references = {0};
    uint32_t end = find_offsets(vm, type);
    type->size = align(end, type->alignment);
    for (int i = 0; i < type->field_count; i++) {
        const VmField *field = &type->fields[i];
        bool in_place = can_be_inline(field->type);
        for (int j = 0; j < (in_place ? field->type->leaf_count : 1); j++) {
            VmLeaf leaf = in_place ? field->type->leaves[j] : (VmLeaf){VM_REFERENCE, 0};
            leaf.offset += field->offset;
            LIST_PUSH(&vm->arena, leaves, leaf);
            if (leaf.scalar == VM_REFERENCE)
                LIST_PUSH(&vm->arena, references, leaf.offset);
        }
    }
    type->leaves = leaves.items;
    type->leaf_count = leaves.count;
    type->layout.references = references.items;
    type->layout.reference_count = (uint32_t)references.count;
}

static void lay_out_buffer(VmRuntime *vm, VmType *vector)
{
    VmType *element = vm_lay_out(vm, vector->parameters[0]);
    vector->buffer = vm_lay_out(vm, vm_data_type(vm, vm->buffer_family, &element, 1));
    GcLayout *layout = &vector->buffer->layout;
    // A _Box is exactly one reference.
    if (!element->is_inline)
        layout->element = &vm->types.box->layout;
    else if (element->layout.reference_count)
        layout->element = &element->layout;
    layout->elements_offset = sizeof(VmBuffer);
    layout->element_size = vm_stored_size(element);
    layout->count_offset = offsetof(VmBuffer, capacity);
    layout->inner_pointer = offsetof(VmBuffer, data);
    layout->inner_base = offsetof(VmBuffer, owner);
    if (!layout->element)
        vm_allow_alone(vm, vector->buffer);
}

static VmType *lay_out(VmRuntime *vm, VmType *type, int depth)
{
    if (type->is_laid_out || !type->is_exact)
        return type;
    type->is_laid_out = true;
    type->is_inline = can_be_inline(type);
    VmFamily *family = type->family;
    if (family->is_scalar) {
        type->size = type->alignment = vm_scalar_size(family->scalar);
        type->julia_size = type->julia_alignment = type->size;
        type->leaves = ARENA_NEW(&vm->arena, VmLeaf, 1);
        type->leaves[type->leaf_count++].scalar = family->scalar;
        type->size_class = gc_size_class(type->size);
        return type;
    }
    family->has_layout = true;
    vm_find_fields(vm, &vm->arena, type);
    limit_parts(vm, type, depth);
    place_fields(vm, type);
    type->size_class = gc_size_class(type->size);
    if (family == vm->type_family)
        type->instance = vm_parameter_object(type->parameters[0]);
    else if (type->is_inline && type->size == 0)
        type->instance = vm_allocate_permanent(vm, type, 0);
    else if (family == vm->array_family)
        lay_out_buffer(vm, type);
    else if (family->in_library && strcmp(family->name, "WeakRef") == 0)
        type->layout = (GcLayout){.name = family->name, .weak = true};
    else if (family->in_library
                 ? !strcmp(family->name, "RefValue") || !strcmp(family->name, "String")
                 : family->is_mutable)
        vm_allow_alone(vm, type);
    return type;
}

VmType *vm_lay_out(VmRuntime *vm, VmType *type)
{
    if (!type->is_laid_out)
        lay_out(vm, type, 0);
    if (type->is_too_large)
        vm->budget.excess =
            "a struct holds more than a million fields, or structs more than 1,000 deep";
    return type;
}

bool vm_is_plain(VmRuntime *vm, VmType *type)
{
    return vm_lay_out(vm, type)->is_inline && type->layout.reference_count == 0 &&
           type->family != vm->type_family;
}

int vm_field_index(const VmType *type, const char *name)
{
    for (int i = 0; i < type->field_count; i++)
        if (type->fields[i].name == name)
            return i;
    return -1;
}
