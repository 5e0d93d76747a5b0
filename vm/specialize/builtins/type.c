// Builtins on types. A type is a constant wherever it has an exact type, so all of these fold.
#include "vm/specialize/builtins/builtins.h"

VmType *value_as_parameter(Builder *builder, Value *value)
{
    VmType *type = value_as_type(builder, value);
    void *object = type ? NULL : value_object(builder, value);
    return object && vm_can_be_parameter(builder->vm, object) ? vm_value_type(builder->vm, object)
                                                              : type;
}

static Value *type_of(Builder *builder, Call call)
{
    return value_of(builder, vm_visible_type(builder->vm, call.arguments[0]->type));
}

static Value *callee_type(Builder *builder, Call call)
{
    return value_of(builder, call.arguments[0]->type);
}

static Value *is_a(Builder *builder, Call call)
{
    return value_test(builder, call.arguments[0], value_as_type(builder, call.arguments[1]));
}

static Value *type_assert(Builder *builder, Call call)
{
    VmType *type = value_as_type(builder, call.arguments[1]);
    return value_check(builder, call.arguments[0], type, "typeassert");
}

static Value *convert(Builder *builder, Call call)
{
    VmType *type = value_as_type(builder, call.arguments[0]);
    Value *value = call.arguments[1], *fits = value_test(builder, value, type);
    if (value_is_constant(builder, fits) && value_bits(builder, fits).u)
        return value;
    Join end = join_open(builder, NULL);
    if (!value_is_constant(builder, fits)) {
        IrBlock *otherwise = build_branch(builder, fits->reg);
        join_add(builder, &end, value_assume(builder, value, type));
        build_enter(builder, otherwise);
        value = value_assume(builder, value, vm_subtract(builder->vm, value->type, type));
    }
    value =
        value ? call_library(builder, "convert", (Value *[]){call.arguments[0], value}, 2) : NULL;
    join_add(builder, &end, value ? value_check(builder, value, type, "typeassert") : NULL);
    return join_close(builder, &end);
}

static Value *apply_type(Builder *builder, Call call)
{
    VmType *head = value_as_type(builder, call.arguments[0]), *parameters[call.count];
    for (int i = 1; i < call.count; i++) {
        if (!value_is_constant(builder, call.arguments[i]))
            return call_with_constant(builder, call, -1);
        if (!(parameters[i - 1] = value_as_parameter(builder, call.arguments[i])))
            return value_check(builder, call.arguments[i], builder->vm->types.data_type,
                               "_apply_type");
    }
    VmType *applied = vm_apply_type(builder->vm, head, parameters, call.count - 1);
    if (applied)
        return value_of(builder, applied);
    Value *arguments[] = {value_of_name(builder, vm_name(builder->vm, "apply_type")),
                          call.arguments[0], call.arguments[0],
                          value_tuple(builder, call.arguments + 1, call.count - 1)};
    return build_error(builder, "TypeError", arguments, 4);
}

static Value *of_two_types(Builder *builder, Call call)
{
    VmType *a = value_as_type(builder, call.arguments[0]),
           *b = value_as_type(builder, call.arguments[1]);
    return call.builtin->variant ? value_of(builder, vm_common_supertype(builder->vm, a, b))
                                 : value_of_bool(builder, vm_subtype(builder->vm, a, b));
}

// The fields of a type that need not be exact, as far as they are known.
static VmType fields_of(Builder *builder, VmType *type)
{
    if (type->is_exact)
        return *vm_lay_out(builder->vm, type);
    VmType known = *vm_without_where(type);
    if (known.kind == VM_TYPE_DATA)
        vm_find_fields(builder->vm, builder->arena, &known);
    for (int i = 0; i < known.field_count; i++)
        known.fields[i].type = vm_rewrap(builder->vm, type, known.fields[i].type);
    known.is_exact = true;
    return known;
}

static Value *field_fact(Builder *builder, Call call)
{
    VmType *type = value_as_type(builder, call.arguments[0]);
    if (!value_is_constant(builder, call.arguments[1]))
        return call_with_constant(builder, call, 1);
    VmType fields = fields_of(builder, type);
    int index = value_field_index(builder, &fields, call.arguments[1]);
    if (index < 0)
        return build_error(builder,
                           call.arguments[1]->type == builder->vm->types.symbol ? "FieldError"
                                                                                : "BoundsError",
                           call.arguments, 2);
    return call.builtin->variant
               ? value_of_integer(builder, fields.fields[index].julia_offset)
               : value_of(builder, vm_visible_type(builder->vm, fields.fields[index].type));
}

static Value *list_of(Builder *builder, VmType **types, int count)
{
    Value *elements[count + 1];
    for (int i = 0; i < count; i++)
        elements[i] = value_of(builder, vm_parameter_object(types[i]));
    return value_tuple(builder, elements, count);
}

static Value *field_names(Builder *builder, VmType fields)
{
    Value *names[fields.field_count + 1];
    for (int i = 0; i < fields.field_count; i++)
        names[i] = fields.fields[i].name ? value_of_name(builder, fields.fields[i].name)
                                         : value_of_integer(builder, i + 1);
    return value_tuple(builder, names, fields.field_count);
}

static bool is_concrete(const VmRuntime *vm, const VmType *type)
{
    bool concrete = type->is_kind || (type->is_exact && type->family != vm->type_family) ||
                    vm_is_fixed_tuple(vm, type);
    for (int i = 0; concrete && !type->is_exact && i < type->count; i++)
        concrete = is_concrete(vm, type->parameters[i]);
    return concrete;
}

enum {
    SIZE,
    ALIGNMENT,
    AS_IN_JULIA,
    FIELD_NAMES,
    MEMBERS,
    PLAIN,
    CONCRETE,
    MUTABLE,
    ABSTRACT,
    IN_LIBRARY,
    NAME,
    PARAMETERS,
    WRAPPER,
    SUPERTYPE
};

static Value *type_fact(Builder *builder, Call call)
{
    VmRuntime *vm = builder->vm;
    VmType *type = value_as_type(builder, call.arguments[0]);
    VmType *body = vm_without_where(vm_lay_out(vm, type));
    const VmFamily *family = body->kind == VM_TYPE_DATA ? body->family : NULL;
    if (!family && call.builtin->variant >= NAME)
        return call_mismatch(builder, call);
    switch (call.builtin->variant) {
    case SIZE:
        return value_of_integer(builder, type->is_exact ? type->julia_size
                                                        : vm_julia_storage(vm, type).size);
    case ALIGNMENT:
        return value_of_integer(builder, type->is_exact ? type->julia_alignment
                                                        : vm_julia_storage(vm, type).alignment);
    case AS_IN_JULIA:
        return value_of_bool(builder,
                             !type->differs_from_julia && !vm_julia_storage(vm, type).has_tag);
    case FIELD_NAMES:
        return field_names(builder, fields_of(builder, type));
    case MEMBERS:
        return type->kind == VM_TYPE_UNION ? list_of(builder, type->parameters, type->count)
                                           : list_of(builder, &type, 1);
    case PLAIN:
        return value_of_bool(builder, vm_is_plain(vm, type));
    case CONCRETE:
        return value_of_bool(builder, is_concrete(vm, type));
    case MUTABLE:
        return value_of_bool(builder, family && family->is_mutable);
    case ABSTRACT:
        return value_of_bool(builder, family && family->is_abstract);
    case IN_LIBRARY:
        return value_of_bool(builder, family && family->in_library);
    case NAME:
        return value_of_name(builder, family->name);
    case PARAMETERS:
        return list_of(builder, body->parameters, body->count);
    case WRAPPER:
        return value_of(builder, family->wrapper);
    default:
        return value_of(builder, body->supertype ? vm_rewrap(vm, type, body->supertype) : body);
    }
}

const VmBuiltin vm_type_builtins[] = {
    {"typeof", type_of, 1, 1, ALL_EXACT, 0},
    {"_callee_type", callee_type, 1, 1, ALL_EXACT, 0},
    {"isa", is_a, 2, 2, SECOND, 0, .types = SECOND},
    {"typeassert", type_assert, 2, 2, SECOND, 0, .types = SECOND},
    {"_convert", convert, 2, 2, FIRST, 0, .types = FIRST},
    {"_apply_type", apply_type, 1, ANY_COUNT, ALL_EXACT, 0, .types = FIRST},
    {"<:", of_two_types, 2, 2, ALL_EXACT, false, .types = FIRST | SECOND},
    {"_type_join", of_two_types, 2, 2, ALL_EXACT, true, .types = FIRST | SECOND},
    {"fieldtype", field_fact, 2, 2, ALL_EXACT, false, .types = FIRST},
    {"_field_offset", field_fact, 2, 2, ALL_EXACT, true, .types = FIRST},
    {"_type_size", type_fact, 1, 1, ALL_EXACT, SIZE, .types = FIRST},
    {"_type_alignment", type_fact, 1, 1, ALL_EXACT, ALIGNMENT, .types = FIRST},
    {"_has_julia_layout", type_fact, 1, 1, ALL_EXACT, AS_IN_JULIA, .types = FIRST},
    {"_field_names", type_fact, 1, 1, ALL_EXACT, FIELD_NAMES, .types = FIRST},
    {"_union_members", type_fact, 1, 1, ALL_EXACT, MEMBERS, .types = FIRST},
    {"_is_plain", type_fact, 1, 1, ALL_EXACT, PLAIN, .types = FIRST},
    {"_is_concrete", type_fact, 1, 1, ALL_EXACT, CONCRETE, .types = FIRST},
    {"_is_mutable", type_fact, 1, 1, ALL_EXACT, MUTABLE, .types = FIRST},
    {"_is_abstract", type_fact, 1, 1, ALL_EXACT, ABSTRACT, .types = FIRST},
    {"_is_in_library", type_fact, 1, 1, ALL_EXACT, IN_LIBRARY, .types = FIRST},
    {"_type_name", type_fact, 1, 1, ALL_EXACT, NAME, .types = FIRST},
    {"_type_parameters", type_fact, 1, 1, ALL_EXACT, PARAMETERS, .types = FIRST},
    {"_type_wrapper", type_fact, 1, 1, ALL_EXACT, WRAPPER, .types = FIRST},
    {"_supertype", type_fact, 1, 1, ALL_EXACT, SUPERTYPE, .types = FIRST},
    {0},
};
