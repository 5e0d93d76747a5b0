// Builtins that make, compare and take apart objects.
#include "vm/specialize/builtins/builtins.h"

static Value *identical(Builder *builder, Value *a, Value *b);

static Value *identical_case(Builder *builder, Value *member, void *other)
{
    return identical(builder, member, other);
}

static Value *identical_fields(Builder *builder, Value *a, Value *b)
{
    Value *all = value_of_bool(builder, true);
    for (int i = 0; i < a->count; i++)
        all = call_library(builder, "_and",
                           (Value *[]){all, identical(builder, a->parts[i], b->parts[i])}, 2);
    return all;
}

static bool is_known_by_address(const VmRuntime *vm, const VmType *type)
{
    return type->is_exact && (type->family->is_mutable || type == vm->types.symbol);
}

static Value *identical(Builder *builder, Value *a, Value *b)
{
    VmRuntime *vm = builder->vm;
    if (a->type->instance || b->type->instance)
        return a->type->instance ? value_test(builder, b, a->type)
                                 : value_test(builder, a, b->type);
    if (!vm_may_overlap(vm, a->type, b->type))
        return value_of_bool(builder, false);
    if (a->form == FORM_FIELDS && b->form == FORM_FIELDS)
        return identical_fields(builder, a, b);
    if (a->form == FORM_UNION || b->form == FORM_UNION)
        return a->form == FORM_UNION ? value_split(builder, a, a->type, NULL, identical_case, b)
                                     : identical(builder, b, a);
    if (value_is_constant(builder, a) && value_is_constant(builder, b))
        return value_of_bool(builder,
                             vm_identical(vm, value_object(builder, a), value_object(builder, b)));
    IrRegister truth;
    if (a->form == b->form && (a->form == FORM_SCALAR || is_known_by_address(vm, a->type) ||
                               is_known_by_address(vm, b->type))) {
        truth = build_operation(builder, VM_EQUAL, VM_UINT8, a->reg, b->reg);
    } else {
        IrRegister first = value_box(builder, a), second = value_box(builder, b);
        truth = build_result(builder, VM_UINT8,
                             (IrInstruction){VM_IDENTICAL, .operands = {first, second}});
    }
    return value_in(builder, vm->types.boolean, truth);
}

static Value *egal(Builder *builder, Call call)
{
    return identical(builder, call.arguments[0], call.arguments[1]);
}

static Value *tuple(Builder *builder, Call call)
{
    return value_tuple(builder, call.arguments, call.count);
}

static Value *instance(Builder *builder, VmType *type, Value **given, int count)
{
    Value **parts = ARENA_NEW(builder->arena, Value *, type->field_count);
    for (int i = 0; i < count; i++)
        if (!(parts[i] = value_check(builder, given[i], type->fields[i].type, "new")))
            return NULL;
    Value *fields =
        value_new(builder, (Value){type, FORM_FIELDS, .count = type->field_count, .parts = parts});
    return type->is_inline ? fields : value_in(builder, type, value_allocate(builder, fields));
}

static Value *new_object(Builder *builder, Call call)
{
    VmType *type = value_as_type(builder, call.arguments[0]);
    int count = call.count - 1;
    if (!type || !type->is_exact || type->family->is_scalar ||
        count > vm_lay_out(builder->vm, type)->field_count ||
        count < (type->is_inline ? type->field_count : type->family->always_initialized))
        return call_mismatch(builder, call);
    return instance(builder, type, call.arguments + 1, count);
}

// A closure's type has its static parameters, and then the types of what it captures.
static Value *closure(Builder *builder, Call call)
{
    VmFamily *family = value_as_type(builder, call.arguments[0])->family;
    int count = call.count - 1, static_count = count - family->field_count;
    VmType *parameters[count + 1];
    for (int i = 0; i < count; i++) {
        Value *value = call.arguments[i + 1];
        if (i < static_count && !value_is_constant(builder, value))
            return call_with_constant(builder, call, i + 1);
        parameters[i] = i < static_count ? value_as_parameter(builder, value) : value->type;
    }
    VmType *type = vm_lay_out(builder->vm, vm_data_type(builder->vm, family, parameters, count));
    return instance(builder, type, call.arguments + 1 + static_count, family->field_count);
}

int value_field_index(Builder *builder, const VmType *type, Value *field)
{
    int count = type->is_exact ? type->field_count : type->count;
    if (field->type == builder->vm->types.symbol)
        return type->is_exact
                   ? vm_field_index(type, ((VmString *)value_bits(builder, field).p)->bytes)
                   : -1;
    int64_t number = field->type == builder->vm->types.int64 ? value_bits(builder, field).i : 0;
    return number >= 1 && number <= count ? (int)number - 1 : -1;
}

static Value *no_field(Builder *builder, Value *object, Value *field)
{
    if (field->type != builder->vm->types.symbol)
        return build_error(builder, "BoundsError", (Value *[]){object, field}, 2);
    Value *type = value_of(builder, vm_visible_type(builder->vm, object->type));
    return build_error(builder, "FieldError", (Value *[]){type, field}, 2);
}

// All the elements are given one form, and each register is picked from among its fellows.
static Value *pick(Builder *builder, Value *tuple, Value *index)
{
    VmRuntime *vm = builder->vm;
    if (tuple->count == 0)
        return no_field(builder, tuple, index);
    IrRegister from_zero =
        build_operation(builder, VM_SUBTRACT, VM_INT64, index->reg, build_word(builder, 1));
    IrRegister count = build_word(builder, tuple->count);
    IrBlock *inside = build_branch_unless(
        builder, build_operation(builder, VM_BELOW, VM_UINT8, from_zero, count));
    no_field(builder, tuple, index);
    build_enter(builder, inside);
    VmType *type = vm->types.bottom;
    for (int i = 0; i < tuple->count; i++)
        type = vm_merge_types(vm, type, tuple->parts[i]->type);
    Registers all = {0}, results = {0};
    for (int i = 0; i < tuple->count; i++)
        value_flatten(builder, tuple->parts[i], type, &all);
    Value *picked = value_fresh(builder, type, false, &results);
    for (int leaf = 0; leaf < results.count; leaf++) {
        IrRegister *choices = ARENA_NEW(builder->arena, IrRegister, tuple->count);
        for (int i = 0; i < tuple->count; i++)
            choices[i] = all.items[i * results.count + leaf];
        build(builder,
              (IrInstruction){VM_PICK, .result = results.items[leaf], .operands = {index->reg},
                              .argument_count = tuple->count, .arguments = choices});
    }
    return picked;
}

static Value *get_field(Builder *builder, Call call)
{
    Value *object = call.arguments[0], *field = call.arguments[1];
    if (object->form != FORM_FIELDS && !object->type->is_exact)
        return call_later(builder, call);
    if (!value_is_constant(builder, field))
        return object->form == FORM_FIELDS && field->type == builder->vm->types.int64
                   ? pick(builder, object, field)
                   : call_with_constant(builder, call, 1);
    int index = value_field_index(builder, object->type, field);
    if (index < 0)
        return no_field(builder, object, field);
    if (object->form == FORM_FIELDS)
        return object->parts[index];
    if (object->type->family->is_mutable)
        build_switch_point(builder, object->reg);
    const VmField *source = &object->type->fields[index];
    Value *value = value_load(builder, source->type, object->reg, source->offset);
    if (index >= object->type->family->always_initialized)
        build_for_references(builder, VM_CHECK_DEFINED, value);
    return vm_is_bottom(value->type) ? build_unreachable(builder) : value;
}

static Value *set_field(Builder *builder, Call call)
{
    Value *object = call.arguments[0], *field = call.arguments[1];
    const VmFamily *family = object->type->family;
    if (!family->is_mutable || family == builder->vm->array_family)
        return build_message(
            builder, "ErrorException",
            arena_format(builder->arena, "setfield!: immutable struct of type %s cannot be changed",
                         family->name));
    if (!value_is_constant(builder, field))
        return call_with_constant(builder, call, 1);
    int index = value_field_index(builder, object->type, field);
    if (index < 0)
        return no_field(builder, object, field);
    const VmField *target = &object->type->fields[index];
    if (family->field_is_const && family->field_is_const[index])
        return build_message(builder, "ErrorException",
                             arena_format(builder->arena,
                                          "setfield!: const field .%s of type %s cannot be changed",
                                          target->name, family->name));
    Value *value = value_check(builder, call.arguments[2], target->type, "setfield!");
    if (!value)
        return NULL;
    Registers stored = value_stored(builder, value, target->type);
    build_switch_point(builder, object->reg);
    value_store(builder, target->type, stored, object->reg, target->offset, object->reg);
    return value;
}

static Value *is_field_defined(Builder *builder, Call call)
{
    Value *object = call.arguments[0];
    if (!value_is_constant(builder, call.arguments[1]))
        return call_with_constant(builder, call, 1);
    int index = value_field_index(builder, object->type, call.arguments[1]);
    if (index < 0 || object->form == FORM_FIELDS ||
        index < object->type->family->always_initialized)
        return value_of_bool(builder, index >= 0);
    const VmField *field = &object->type->fields[index];
    if (field->type->is_inline && !field->type->layout.reference_count)
        return value_of_bool(builder, true);
    int64_t offset =
        field->offset + (field->type->is_inline ? field->type->layout.references[0] : 0);
    return value_is_set(builder, object->reg, offset);
}

static Value *field_count(Builder *builder, Call call)
{
    Value *object = call.arguments[0];
    if (object->form != FORM_FIELDS && !object->type->is_exact)
        return call_later(builder, call);
    return value_of_integer(builder, object->form == FORM_FIELDS ? object->count
                                                                 : object->type->field_count);
}

static Value *atomic(Builder *builder, Call call)
{
    Value *object = call.arguments[0];
    if (!value_is_constant(builder, call.arguments[1]))
        return call_with_constant(builder, call, 1);
    int index = value_field_index(builder, object->type, call.arguments[1]);
    VmType *type = index < 0 ? NULL : object->type->fields[index].type;
    if (!type || !object->type->family->is_mutable ||
        value_form_of(builder->vm, type) != FORM_SCALAR)
        return call_mismatch(builder, call);
    VmAtomic what = {.offset = object->type->fields[index].offset,
                     .scalar = type->family->scalar,
                     .action = call.builtin->variant};
    IrInstruction instruction = {VM_ATOMIC, .operands = {object->reg}, .k = what.packed};
    for (int i = 2; i < call.count; i++) {
        if (call.arguments[i]->type != type)
            return call_mismatch(builder, call);
        instruction.operands[i - 1] = call.arguments[i]->reg;
    }
    build_switch_point(builder, object->reg);
    return value_in(builder, type, build_result(builder, type->family->scalar, instruction));
}

const VmBuiltin vm_object_builtins[] = {
    {"===", egal, 2, 2, 0, 0},
    {"tuple", tuple, 0, INT32_MAX, 0, 0},
    {"_new", new_object, 1, ANY_COUNT, FIRST, 0},
    {"_closure", closure, 1, ANY_COUNT, ALL_EXACT, 0},
    {"getfield", get_field, 2, 2, SECOND, 0},
    {"setfield!", set_field, 3, 3, FIRST | SECOND, 0},
    {"isdefined", is_field_defined, 2, 2, ALL_EXACT, 0},
    {"nfields", field_count, 1, 1, 0, 0},
    {"_atomic_load", atomic, 2, 2, ALL_EXACT, VM_ATOMIC_LOAD},
    {"_atomic_swap!", atomic, 3, 3, ALL_EXACT, VM_ATOMIC_SWAP},
    {"_atomic_add!", atomic, 3, 3, ALL_EXACT, VM_ATOMIC_ADD},
    {"_atomic_cas!", atomic, 4, 4, ALL_EXACT, VM_ATOMIC_CAS},
    {0},
};
