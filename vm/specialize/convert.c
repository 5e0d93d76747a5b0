// Changes the form of a value, and tests and narrows its type.
#include "vm/specialize/builder.h"

// The part of a union that holds `member`, or NULL if that is none of its members.
static Value *part_for(const Value *value, const VmType *member)
{
    for (int i = 0; i < value->count; i++)
        if (value->type->parameters[i] == member)
            return value->parts[i];
    return NULL;
}

Value *value_split(Builder *builder, Value *value, VmType *cases, VmType *result,
                   Value *(*each)(Builder *builder, Value *member, void *data), void *data)
{
    Join join = join_open(builder, NULL);
    join.type = result;
    VmType *members[cases->count + 1];
    int count = 0;
    // Nothing sorts first and is seldom the common case, but a guess has its likely type first.
    for (int i = 0; i < cases->count; i++) {
        VmType *member = cases->parameters[cases->is_guess ? i : cases->count - 1 - i];
        if (vm_may_overlap(builder->vm, value->type, member))
            members[count++] = member;
    }
    for (int i = 0; i < count; i++) {
        IrBlock *otherwise = NULL;
        if (i < count - 1 && value->form == FORM_UNION)
            otherwise = build_branch(builder, build_equals(builder, value->reg, members[i]->id));
        else if (i < count - 1)
            otherwise = build_branch(builder, value_test(builder, value, members[i])->reg);
        builder->block->is_cold |= cases->is_guess && i > 0;
        Value *member = value->form == FORM_UNION ? part_for(value, members[i]) : NULL;
        if (!member)
            member = value_assume(builder, value, members[i]);
        join_add(builder, &join, member && each ? each(builder, member, data) : member);
        if (otherwise)
            build_enter(builder, otherwise);
    }
    return count ? join_close(builder, &join) : build_unreachable(builder);
}

static bool get_element(VmThread *thread, VmSlot *slots)
{
    return vm_return(slots, vm_get_field(thread, slots[0].p, (int)slots[1].i));
}

// The layout of a boxed tuple of inexact type is known only at run time.
static Value *element_of_boxed(Builder *builder, Value *tuple, int index, VmType *type)
{
    Value *arguments[] = {value_boxed(builder, tuple), value_of_integer(builder, index)};
    return value_assume(
        builder, build_native(builder, get_element, NULL, builder->vm->types.any, arguments, 2),
        type);
}

static void flatten_fields(Builder *builder, Value *value, VmType *type, Registers *out)
{
    if (value && value->form == FORM_UNION)
        value = value_split(builder, value, value->type, type, NULL, NULL);
    for (int i = 0; i < (type->is_exact ? type->field_count : type->count); i++) {
        VmType *field = type->is_exact ? type->fields[i].type : type->parameters[i];
        Value *part = !value                      ? NULL
                      : value->form == FORM_BOXED ? element_of_boxed(builder, value, i, field)
                                                  : value->parts[i];
        bool is_reference = type->is_exact && !field->is_inline;
        value_flatten(builder, part, is_reference ? builder->vm->types.any : field, out);
    }
}

static Value *as_tested(Builder *builder, Value *member, void *likely)
{
    Value *tested = value_new(builder, *member);
    tested->unlikely = likely;
    return tested;
}

// The registers of the members that it is not hold zeros, which the collector can read.
static void flatten_union(Builder *builder, Value *value, VmType *type, Registers *out)
{
    // An object is tested on its way into a guess, so that one wrong guess does not spoil the next.
    VmType *likely = type->is_guess ? type->parameters[0] : NULL;
    if (likely && value && value->form == FORM_BOXED && value->unlikely != likely)
        value = value_split(builder, value, type, type, as_tested, likely);
    int only = -1, shared = 0;
    for (int i = 0; value && value->form == FORM_UNION && i < type->count; i++)
        shared += part_for(value, type->parameters[i]) != NULL;
    bool shares_members = shared && shared == value->count;
    for (int i = 0; value && value->form != FORM_UNION && only < 0 && i < type->count; i++)
        if (vm_subtype(builder->vm, value->type, type->parameters[i]))
            only = i;
    if (value && !shares_members && only < 0) {
        VmType *cases = value->form == FORM_UNION ? value->type : type;
        if (value->form == FORM_FIELDS)
            value = value_in(builder, builder->vm->types.any, value_box(builder, value));
        flatten_union(builder, value_split(builder, value, cases, type, NULL, NULL), type, out);
        return;
    }
    LIST_PUSH(builder->arena, *out,
              shares_members ? value->reg
                             : build_word(builder, value ? type->parameters[only]->id : 0));
    for (int i = 0; i < type->count; i++) {
        Value *part = shares_members ? part_for(value, type->parameters[i])
                      : i == only    ? value
                                     : NULL;
        value_flatten(builder, part, type->parameters[i], out);
    }
}

void value_flatten(Builder *builder, Value *value, VmType *type, Registers *out)
{
    ValueForm form = value_form_of(builder->vm, type);
    if (form == FORM_UNION) {
        flatten_union(builder, value, type, out);
    } else if (form == FORM_FIELDS) {
        flatten_fields(builder, value, type, out);
    } else if (value) {
        LIST_PUSH(builder->arena, *out,
                  form == FORM_BOXED ? value_box(builder, value) : value->reg);
    } else {
        VmScalar scalar = form == FORM_BOXED ? VM_REFERENCE : type->family->scalar;
        LIST_PUSH(builder->arena, *out, ir_new_constant(&builder->ir, scalar, (VmSlot){0}));
    }
}

Registers value_stored(Builder *builder, Value *value, VmType *type)
{
    Registers registers = {0};
    bool is_inline = vm_lay_out(builder->vm, type)->is_inline;
    value_flatten(builder, value, is_inline ? type : builder->vm->types.any, &registers);
    return registers;
}

static bool allocate_large(VmThread *thread, VmSlot *slots)
{
    return vm_return(slots, vm_allocate(thread, slots[0].p));
}

static bool fills_a_word(const VmType *type, int index)
{
    uint32_t end = index + 1 < type->leaf_count ? type->leaves[index + 1].offset : UINT32_MAX;
    return type->leaves[index].offset == 8U * index && end >= 8U * (index + 1) &&
           type->leaves[index].scalar != VM_FLOAT32 &&
           !(type->differs_from_julia && type->family->is_mutable);
}

VM_ASSERT_DISTANCE(NEW, NEW_3, 3);

// The object is new, so its references need no barrier.
IrRegister value_allocate(Builder *builder, Value *contents)
{
    VmType *type = contents->type;
    Registers leaves = {0};
    (type->is_inline ? value_flatten : flatten_fields)(builder, contents, type, &leaves);
    IrInstruction allocation = {VM_NEW, .is_removable = !type->family->is_mutable, .k.p = type};
    int filled = 0;
    IrRegister object;
    if (type->size > GC_LARGEST_SMALL) {
        Value *boxed_type = value_boxed(builder, value_of(builder, type));
        object = build_native(builder, allocate_large, NULL, builder->vm->types.any, &boxed_type, 1)
                     ->reg;
    } else {
        for (; filled < 3 && filled < leaves.count && fills_a_word(type, filled); filled++)
            allocation.operands[filled] = leaves.items[filled];
        allocation.opcode += filled;
        object = build_result(builder, VM_REFERENCE, allocation);
    }
    for (int i = filled; i < leaves.count; i++) {
        VmLeaf leaf = type->leaves[i];
        const IrRegisterInfo *info = &builder->ir.registers.items[leaves.items[i]];
        if (!info->is_constant || info->value.u)
            build(builder,
                  (IrInstruction){vm_access(VM_STORE_INT8,
                                            leaf.scalar == VM_REFERENCE ? VM_UINT64 : leaf.scalar),
                                  .operands = {object, leaves.items[i]}, .k.i = leaf.offset});
    }
    return object;
}

static bool new_tuple(VmThread *thread, VmSlot *slots)
{
    void *last = (void *)vm_position(thread)->site->data;
    return vm_return(slots, vm_new_tuple(thread, &slots[1].p, (int)slots[0].i, last));
}

static IrRegister box_inexact_tuple(Builder *builder, Value *tuple)
{
    Value *arguments[tuple->count + 1];
    arguments[0] = value_of_integer(builder, tuple->count);
    for (int i = 0; i < tuple->count; i++)
        arguments[i + 1] = value_boxed(builder, tuple->parts[i]);
    return build_native(builder, new_tuple, ARENA_NEW(builder->ir.lasting, VmType *, 1),
                        builder->vm->types.any, arguments, tuple->count + 1)
        ->reg;
}

void *value_object(Builder *builder, Value *value)
{
    VmType *type = value->type;
    if (!value_is_constant(builder, value))
        return NULL;
    if (value->form == FORM_BOXED || ir_is_constant(&builder->ir, value->box))
        return builder->ir.registers.items[value->form == FORM_BOXED ? value->reg : value->box]
            .value.p;
    if (type->instance)
        return type->instance;
    if (type == builder->vm->types.boolean)
        return builder->vm->booleans[value_bits(builder, value).u & 1];
    Registers leaves = value_stored(builder, value, type);
    char *object = vm_allocate_permanent(builder->vm, type, type->size);
    for (int i = 0; i < leaves.count; i++)
        vm_store_scalar(type->leaves[i].scalar, object + type->leaves[i].offset,
                        builder->ir.registers.items[leaves.items[i]].value);
    return object;
}

IrRegister value_box(Builder *builder, Value *value)
{
    VmRuntime *vm = builder->vm;
    if (value->form == FORM_BOXED)
        return value->reg;
    // Such a box is never freed. So transient code allocates, unless a manual region may forbid it.
    bool may_be_kept = !builder->code->transient || value->type->instance || vm->has_regions;
    void *constant = may_be_kept ? value_object(builder, value) : NULL;
    if (constant)
        return ir_new_constant(&builder->ir, VM_REFERENCE, (VmSlot){.p = constant});
    if (value->box)
        return value->box;
    if (value->form == FORM_UNION)
        return value_split(builder, value, value->type, vm->types.any, NULL, NULL)->reg;
    if (!value->type->is_exact)
        return box_inexact_tuple(builder, value);
    if (value->type == vm->types.boolean)
        return build_result(
            builder, VM_REFERENCE,
            (IrInstruction){VM_BOX_BOOL, .operands = {value->reg}, .k.p = vm->booleans});
    return value_allocate(builder, value);
}

// Gives 0 if the tag alone cannot tell.
static IrRegister test_tag(Builder *builder, Value *value, VmType *type)
{
    bool inside[VM_LARGEST_SPLIT_UNION];
    int inside_count = 0;
    for (int i = 0; i < value->count; i++) {
        inside_count += inside[i] = vm_subtype(builder->vm, value->type->parameters[i], type);
        if (!inside[i] && vm_may_overlap(builder->vm, value->type->parameters[i], type))
            return 0;
    }
    bool by_exclusion = 2 * inside_count > value->count;
    IrRegister found = 0;
    for (int i = 0; i < value->count; i++)
        if (inside[i] != by_exclusion) {
            IrRegister same = build_equals(builder, value->reg, value->type->parameters[i]->id);
            found = found ? build_operation(builder, VM_OR, VM_UINT8, found, same) : same;
        }
    return found && by_exclusion ? build_operation(builder, VM_NOT, VM_UINT8, found, 0) : found;
}

static IrRegister test_object(Builder *builder, Value *value, VmType *type)
{
    VmRuntime *vm = builder->vm;
    IrInstruction test = {VM_IS_A, .operands = {value_box(builder, value)}, .k.p = type};
    VmType *sides[] = {vm_intersect(vm, value->type, type), vm_subtract(vm, value->type, type)};
    for (int negated = 0; negated < 2; negated++)
        if (sides[negated]->is_exact && sides[negated]->family != vm->type_family) {
            test.opcode = VM_HAS_TYPE;
            test.k.p = sides[negated];
            IrRegister same = build_result(builder, VM_UINT8, test);
            return negated ? build_operation(builder, VM_NOT, VM_UINT8, same, 0) : same;
        }
    return build_result(builder, VM_UINT8, test);
}

// The members of a guess overlap, so each is looked at by itself.
static Value *test_member(Builder *builder, Value *member, void *type)
{
    return value_test(builder, member, type);
}

static Value *assume_member(Builder *builder, Value *member, void *type)
{
    return value_assume(builder, member, type);
}

Value *value_test(Builder *builder, Value *value, VmType *type)
{
    bool surely = vm_subtype(builder->vm, value->type, type);
    if (surely || value->type->is_exact || !vm_may_overlap(builder->vm, value->type, type))
        return value_of_bool(builder, surely);
    IrRegister reg = 0;
    if (value->type->is_guess)
        reg =
            value_split(builder, value, value->type, builder->vm->types.boolean, test_member, type)
                ->reg;
    else if (value->form == FORM_UNION)
        reg = test_tag(builder, value, type);
    Value *truth = value_in(builder, builder->vm->types.boolean,
                            reg ? reg : test_object(builder, value, type));
    truth->subject = value;
    truth->tested = type;
    return truth;
}

Value *value_not(Builder *builder, Value *truth)
{
    Value *negation =
        value_in(builder, truth->type, build_operation(builder, VM_NOT, VM_UINT8, truth->reg, 0));
    negation->subject = truth->subject;
    negation->tested = truth->tested;
    negation->negated = !truth->negated;
    return negation;
}

static Value *assume_members(Builder *builder, Value *value, VmType *type)
{
    VmType *members[VM_LARGEST_SPLIT_UNION];
    Value **parts = ARENA_NEW(builder->arena, Value *, value->count);
    int count = 0;
    // A subset of a union's members keeps their order.
    for (int i = 0; i < value->count; i++)
        if (vm_may_overlap(builder->vm, value->type->parameters[i], type)) {
            members[count] = value->type->parameters[i];
            parts[count++] = value->parts[i];
        }
    if (count <= 1)
        return count ? value_assume(builder, parts[0], type) : build_unreachable(builder);
    return value_new(builder, (Value){vm_union_type(builder->vm, members, count), FORM_UNION,
                                      value->reg, count, .parts = parts});
}

static Value *assume_elements(Builder *builder, Value *tuple, VmType *type)
{
    if (!vm_is_fixed_tuple(builder->vm, type))
        return tuple;
    Value *elements[tuple->count + 1];
    for (int i = 0; i < tuple->count; i++)
        if (!(elements[i] = value_assume(builder, tuple->parts[i], type->parameters[i])))
            return NULL;
    return value_tuple(builder, elements, tuple->count);
}

Value *value_assume(Builder *builder, Value *value, VmType *type)
{
    VmType *narrow = vm_intersect(builder->vm, value->type, type);
    if (narrow == value->type)
        return value;
    if (vm_is_bottom(narrow))
        return build_unreachable(builder);
    Value *result;
    if (value->type->is_guess) {
        result = value_split(builder, value, value->type, NULL, assume_member, type);
    } else if (value->form == FORM_UNION) {
        result = assume_members(builder, value, type);
    } else if (value->form == FORM_FIELDS) {
        result = assume_elements(builder, value, narrow);
    } else if (vm_lay_out(builder->vm, narrow)->is_inline) {
        result = value_load(builder, narrow, value->reg, 0);
        result->box = value->reg;
    } else {
        result = value_in(builder, narrow, value->reg);
    }
    if (!result)
        return NULL;
    result = value_new(builder, *result);
    result->original = value->original ? value->original : value;
    return result;
}

typedef struct Check {
    VmType *type;
    const char *context;
} Check;

static Value *check_member(Builder *builder, Value *member, void *data)
{
    return value_check(builder, member, ((Check *)data)->type, ((Check *)data)->context);
}

Value *value_check(Builder *builder, Value *value, VmType *type, const char *context)
{
    if (vm_subtype(builder->vm, value->type, type))
        return value;
    if (value->type->is_guess)
        return value_split(builder, value, value->type, NULL, check_member,
                           &(Check){type, context});
    VmRuntime *vm = builder->vm;
    Value *fits = value_test(builder, value, type);
    IrBlock *passed =
        value_is_constant(builder, fits) ? NULL : build_branch_unless(builder, fits->reg);
    Value *arguments[] = {value_of_name(builder, vm_name(vm, context)),
                          value_of(builder, vm_literal_string(vm, "", 0, true)),
                          value_of(builder, type), value};
    build_error(builder, "TypeError", arguments, 4);
    if (!passed)
        return NULL;
    build_enter(builder, passed);
    return value_assume(builder, value, type);
}

VM_ASSERT_DISTANCE(TO_INT8, TO_FLOAT32, VM_FLOAT32);

IrRegister build_cut_to_size(Builder *builder, VmScalar scalar, IrRegister reg)
{
    return scalar <= VM_FLOAT32 ? build_operation(builder, VM_TO_INT8 + scalar, scalar, reg, 0)
                                : reg;
}

IrRegister build_integer_cast(Builder *builder, VmScalar to, VmScalar from, IrRegister reg)
{
    bool widens = vm_scalar_size(from) < vm_scalar_size(to) &&
                  (vm_scalar_is_signed(to) || !vm_scalar_is_signed(from));
    return to == from || widens ? reg : build_cut_to_size(builder, to, reg);
}

IrRegister build_reinterpretation(Builder *builder, VmScalar to, VmScalar from, IrRegister reg)
{
    if (to == from)
        return reg;
    if (from == VM_FLOAT32)
        return build_integer_cast(builder, to, VM_UINT32,
                                  build_operation(builder, VM_FLOAT32_TO_BITS, VM_UINT32, reg, 0));
    if (to == VM_FLOAT32 || to == VM_FLOAT64 || from == VM_FLOAT64)
        return build_operation(builder, to == VM_FLOAT32 ? VM_BITS_TO_FLOAT32 : VM_MOVE, to, reg,
                               0);
    return build_integer_cast(builder, to, from, reg);
}
