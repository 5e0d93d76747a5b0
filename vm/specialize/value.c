// Makes values: from constants, from new registers, and from memory.
#include "vm/specialize/builder.h"

Value *value_new(Builder *builder, Value value)
{
    return arena_copy(builder->arena, &value, sizeof value);
}

Value *value_in(Builder *builder, VmType *type, IrRegister reg)
{
    bool is_scalar = vm_lay_out(builder->vm, type)->is_inline;
    return value_new(builder, (Value){type, is_scalar ? FORM_SCALAR : FORM_BOXED, .reg = reg});
}

// A union is taken apart if boxing one of its members would allocate.
ValueForm value_form_of(VmRuntime *vm, VmType *type)
{
    if (vm_lay_out(vm, type)->is_inline)
        return type->family->is_scalar ? FORM_SCALAR : FORM_FIELDS;
    if (vm_is_fixed_tuple(vm, type))
        return FORM_FIELDS;
    if (type->is_guess)
        return FORM_UNION;
    bool allocates = false;
    for (int i = 0; type->kind == VM_TYPE_UNION && i < type->count; i++) {
        VmType *member = type->parameters[i];
        if (type->count > VM_LARGEST_SPLIT_UNION ||
            !(member->is_exact || vm_is_fixed_tuple(vm, member)))
            return FORM_BOXED;
        allocates |= value_form_of(vm, member) != FORM_BOXED && !member->instance;
    }
    return allocates ? FORM_UNION : FORM_BOXED;
}

// Where the scalars and references of a new value come from.
typedef struct Source {
    enum { FROM_BYTES, FROM_NEW_REGISTERS, FROM_REGISTER, FROM_MEMORY } kind;
    const char *bytes;
    Registers *new_registers;
    IrRegister reg; // For memory, it holds the address.
} Source;

static Value *leaf(Builder *builder, const Source *source, VmType *type, VmScalar scalar,
                   int64_t offset)
{
    IrRegister reg = source->reg;
    if (source->kind == FROM_BYTES) {
        VmSlot bits = vm_load_scalar(scalar, source->bytes + offset);
        if (scalar == VM_REFERENCE)
            return value_of(builder, bits.p);
        reg = ir_new_constant(&builder->ir, scalar, bits);
    } else if (source->kind == FROM_NEW_REGISTERS) {
        reg = ir_new_register(&builder->ir, scalar);
        LIST_PUSH(builder->arena, *source->new_registers, reg);
    } else if (source->kind == FROM_MEMORY) {
        IrInstruction load = {vm_access(VM_LOAD_INT8, scalar), .operands = {reg}, .k.i = offset};
        reg = build_result(builder, scalar, load);
    }
    return value_in(builder, type, reg);
}

// Builds a value of `type`, leaf by leaf. The offsets are those in memory.
static Value *assemble(Builder *builder, const Source *source, VmType *type, bool boxed,
                       int64_t offset)
{
    ValueForm form = boxed ? FORM_BOXED : value_form_of(builder->vm, type);
    if (form == FORM_SCALAR || form == FORM_BOXED)
        return leaf(builder, source, type, form == FORM_BOXED ? VM_REFERENCE : type->family->scalar,
                    offset);
    Value *value = value_new(
        builder, (Value){type, form, .count = type->is_exact ? type->field_count : type->count});
    if (form == FORM_UNION)
        value->reg = leaf(builder, source, builder->vm->types.int64, VM_INT64, 0)->reg;
    value->parts = ARENA_NEW(builder->arena, Value *, value->count);
    for (int i = 0; i < value->count; i++)
        value->parts[i] = type->is_exact ? assemble(builder, source, type->fields[i].type,
                                                    !type->fields[i].type->is_inline,
                                                    offset + type->fields[i].offset)
                                         : assemble(builder, source, type->parameters[i], false, 0);
    return value;
}

Value *value_of(Builder *builder, const void *object)
{
    // Most constants are functions.
    if (vm_type_of(object)->instance && vm_type_of(object)->field_count == 0)
        return value_new(builder, (Value){.type = vm_type_of(object), .form = FORM_FIELDS});
    // The field of a constant lives as long as the constant, but it could still move.
    if (vm_objects_move(builder->vm) && gc_mark_of(object) != GC_PERMANENT)
        vm_keep_alive(builder->vm, (void *)object);
    VmType *type = vm_lay_out(builder->vm, vm_exact_type_of(builder->vm, object));
    IrRegister reg = ir_new_constant(&builder->ir, VM_REFERENCE, (VmSlot){.p = (void *)object});
    if (!type->is_inline)
        return value_in(builder, type, reg);
    Value *value = assemble(builder, &(Source){FROM_BYTES, .bytes = object}, type, false, 0);
    value->box = reg;
    return value;
}

Value *value_fresh(Builder *builder, VmType *type, bool boxed, Registers *registers)
{
    return assemble(builder, &(Source){FROM_NEW_REGISTERS, .new_registers = registers}, type, boxed,
                    0);
}

Value *value_around(Builder *builder, VmType *type, IrRegister reg)
{
    return assemble(builder, &(Source){FROM_REGISTER, .reg = reg}, type,
                    !vm_lay_out(builder->vm, type)->is_inline, 0);
}

Value *value_load(Builder *builder, VmType *type, IrRegister address, int64_t offset)
{
    bool boxed = !vm_lay_out(builder->vm, type)->is_inline;
    return assemble(builder, &(Source){FROM_MEMORY, .reg = address}, type, boxed, offset);
}

Value *value_is_set(Builder *builder, IrRegister address, int64_t offset)
{
    IrRegister object = value_load(builder, builder->vm->types.any, address, offset)->reg;
    IrRegister missing = build_equals(builder, object, 0);
    return value_not(builder, value_in(builder, builder->vm->types.boolean, missing));
}

// `owner` is the object for the write barrier.
void value_store(Builder *builder, VmType *type, Registers stored, IrRegister address,
                 int64_t offset, IrRegister owner)
{
    for (int i = 0; i < stored.count; i++) {
        VmLeaf leaf = type->is_inline ? type->leaves[i] : (VmLeaf){VM_REFERENCE, 0};
        build(builder, (IrInstruction){vm_access(VM_STORE_INT8, leaf.scalar),
                                       .operands = {address, stored.items[i],
                                                    leaf.scalar == VM_REFERENCE ? owner : 0},
                                       .k.i = offset + leaf.offset});
    }
}

int vm_slot_count(VmRuntime *vm, VmType *type)
{
    if (type->kind == VM_TYPE_VALUE || vm_lay_out(vm, type)->is_inline)
        return type->leaf_count;
    ValueForm form = value_form_of(vm, type);
    int count = form != FORM_FIELDS;
    for (int i = 0; form != FORM_BOXED && i < type->count; i++)
        count += vm_slot_count(vm, type->parameters[i]);
    return count;
}

Value *value_of_integer(Builder *builder, int64_t integer)
{
    return value_in(builder, builder->vm->types.int64, build_word(builder, integer));
}

Value *value_of_bool(Builder *builder, bool truth)
{
    return value_of(builder, builder->vm->booleans[truth]);
}

Value *value_of_name(Builder *builder, const char *name)
{
    return value_of(builder, vm_symbol_of(name));
}

Value *value_of_nothing(Builder *builder)
{
    return value_new(builder, (Value){.type = builder->vm->types.nothing, .form = FORM_FIELDS});
}

VmType *value_tuple_type(Builder *builder, Value **elements, int count)
{
    VmType **types = ARENA_NEW(builder->arena, VmType *, count);
    for (int i = 0; i < count; i++)
        types[i] = elements[i]->type;
    return vm_tuple_type(builder->vm, types, count);
}

static Value *from_fields(Builder *builder, VmType *type, Value **fields, int count)
{
    Value **parts = arena_copy(builder->arena, fields, sizeof(Value *) * count);
    return value_new(builder, (Value){type, FORM_FIELDS, .count = count, .parts = parts});
}

Value *value_tuple(Builder *builder, Value **elements, int count)
{
    VmType *type = vm_lay_out(builder->vm, value_tuple_type(builder, elements, count));
    return from_fields(builder, type, elements, count);
}

Value *value_boxed(Builder *builder, Value *value)
{
    return from_fields(builder, builder->vm->types.boxed, &value, 1);
}

bool value_is_constant(const Builder *builder, const Value *value)
{
    if (value->form != FORM_FIELDS)
        return value->form != FORM_UNION && ir_is_constant(&builder->ir, value->reg);
    for (int i = 0; i < value->count; i++)
        if (!value_is_constant(builder, value->parts[i]))
            return false;
    return value->type->is_exact;
}

VmSlot value_bits(const Builder *builder, const Value *value)
{
    return builder->ir.registers.items[value->reg].value;
}

bool value_is_text(const Builder *builder, const Value *value)
{
    return value->type == builder->vm->types.string || value->type == builder->vm->types.symbol;
}

const char *value_text(const Builder *builder, const Value *value)
{
    bool is_known = value_is_text(builder, value) && value_is_constant(builder, value);
    return is_known ? ((VmString *)value_bits(builder, value).p)->bytes : NULL;
}

VmType *value_as_type(const Builder *builder, const Value *value)
{
    VmType *type = value->type;
    if (!type->is_exact || type->family != builder->vm->type_family)
        return NULL;
    // A parameter such as the 1 of Ref{1} gets here as the type of a field.
    VmType *named = vm_parameter_object(type->parameters[0]);
    return vm_type_of(named)->is_kind ? named : NULL;
}

Value *value_named_tuple(Builder *builder, const char **names, Value **values, int count)
{
    VmRuntime *vm = builder->vm;
    VmType *types[count + 1];
    VmSlot box[count + 2];
    for (int i = 0; i < count; i++) {
        types[i] = vm->types.symbol;
        box[i + 1].p = vm_symbol_of(names[i]);
    }
    box[0].p = vm_lay_out(vm, vm_tuple_type(vm, types, count));
    for (int i = 0; i < count; i++)
        types[i] = vm_visible_type(vm, values[i]->type);
    VmType *parameters[] = {vm_value_type(vm, &box[1]), vm_tuple_type(vm, types, count)};
    VmType *type = vm_data_type(vm, vm->named_tuple_family, parameters, 2);
    return from_fields(builder, vm_lay_out(vm, type), values, count);
}

VmType *value_type(const Value *value)
{
    return value->type;
}
