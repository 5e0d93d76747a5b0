// Builds the machine call of a C function, with the events that surround it.
#include "vm/interp/foreign_span.h"
#include "vm/specialize/builder.h"

static IrRegister address_of(Builder *builder, const VmForeignCall *call)
{
    if (call->symbol)
        return build_result(builder, VM_UINT64,
                            (IrInstruction){VM_SYMBOL, .k.p = call->symbol, .place = call->place});
    IrRegister address = call->address->reg;
    IrBlock *present = build_branch(builder, build_equals(builder, address, 0));
    build_error(builder, "UndefRefError", NULL, 0);
    build_enter(builder, present);
    return address;
}

static bool is_pointer(const VmRuntime *vm, const VmType *type)
{
    while (type->field_count == 1)
        type = type->fields[0].type;
    return type->family == vm->types.raw_pointer->family;
}

// Tells an observer of each pointer in an argument, whose scalars are in `leaves`.
static void announce_pointers(Builder *builder, const VmType *type, const IrRegister *leaves)
{
    if (type->family == builder->vm->types.raw_pointer->family)
        build_event(builder, GC_EVENT_POINTER_PASSED, *leaves, NULL);
    for (int i = 0; i < type->field_count; leaves += type->fields[i++].type->leaf_count)
        announce_pointers(builder, type->fields[i].type, leaves);
}

VM_ASSERT_DISTANCE(CALL_C, CALL_C_SAFE, 1);
VM_ASSERT_DISTANCE(CALL_C_LISTED, CALL_C_LISTED_SAFE, 1);

// `leaves` holds the scalars of all arguments. `address` is 0 if the symbol is not looked up yet.
static Value *call_directly(Builder *builder, const VmForeignCall *call, IrRegister address,
                            Registers leaves)
{
    enum { REGISTERS = VM_INTEGER_REGISTERS + VM_FLOAT_REGISTERS };
    IrRegister *listed = ARENA_NEW(builder->arena, IrRegister, REGISTERS + VM_STACK_WORDS);
    int integers = 0, floats = 0;
    for (int i = 0; i < call->count; i++)
        for (int leaf = 0; leaf < call->types[i]->leaf_count; leaf++) {
            VmScalar scalar = call->types[i]->leaves[leaf].scalar;
            IrRegister reg = leaves.items[integers + floats];
            if (scalar == VM_FLOAT32)
                reg = build_operation(builder, VM_FLOAT32_TO_BITS, VM_UINT32, reg, 0);
            int skipped = integers < VM_INTEGER_REGISTERS ? 0 : VM_FLOAT_REGISTERS;
            listed[vm_scalar_is_float(scalar) ? VM_INTEGER_REGISTERS + floats++
                                              : skipped + integers++] = reg;
        }

    int count = call->result->leaf_count;
    VmScalar first = count ? call->result->leaves[0].scalar : VM_UINT64;
    VmScalar last = count ? call->result->leaves[count - 1].scalar : VM_UINT64;
    IrInstruction instruction = {VM_CALL_C, .operands = {listed[0], listed[1], listed[2]},
                                 .k.p = call->symbol, .place = call->place};
    if (address || floats || integers > 3 || count > 1 || vm_scalar_is_float(first))
        instruction = (IrInstruction){VM_CALL_C_LISTED,
                                      .operands = {address ? address : address_of(builder, call)},
                                      .argument_count = REGISTERS + VM_STACK_WORDS,
                                      .arguments = listed,
                                      .place = call->place,
                                      .k.i = integers > VM_INTEGER_REGISTERS ? VM_USES_STACK
                                             : vm_scalar_is_float(first) != vm_scalar_is_float(last)
                                                 ? VM_GIVES_INTEGER_AND_FLOAT
                                             : vm_scalar_is_float(first) ? VM_GIVES_FLOATS
                                                                         : VM_GIVES_INTEGERS};
    instruction.opcode += call->place->place.runs_safe;
    if (count < 2) {
        VmScalar raw = first == VM_FLOAT64 ? VM_FLOAT64 : VM_UINT64;
        IrRegister reg = build_result(builder, raw, instruction);
        return value_around(builder, call->result,
                            build_reinterpretation(builder, first, raw, reg));
    }
    Registers results = {0};
    Value *pair = value_fresh(builder, call->result, false, &results);
    bool is_swapped = vm_scalar_is_float(first) && !vm_scalar_is_float(last);
    instruction.result = results.items[is_swapped];
    instruction.results = &results.items[!is_swapped];
    instruction.result_count = 1;
    build(builder, instruction);
    return pair;
}

// Lends the objects that are held for the call. A lender may put copies in place of `leaves`, and
// may then let go of the originals. Returns whether there is anything to lend.
static bool begin_loans(Builder *builder, const VmForeignCall *call, Registers *leaves)
{
    Registers held = builder->frame ? builder->frame->held_for_call : (Registers){0};
    if (!held.count || !gc_needs_loans(&builder->vm->options.gc))
        return false;
    Registers given = {0}, received = {0};
    int *references = ARENA_NEW(builder->arena, int, held.count);
    for (int i = 0; i < held.count; i++) {
        references[i] = i;
        LIST_PUSH(builder->arena, given, held.items[i]);
        LIST_PUSH(builder->arena, received, ir_new_register(&builder->ir, VM_REFERENCE));
        builder->ir.registers.items[received.items[i]].is_held = true;
    }
    for (IrRegister *leaf = leaves->items; leaf < leaves->items + leaves->count; leaf++)
        if (builder->ir.registers.items[*leaf].scalar == VM_UINT64) {
            LIST_PUSH(builder->arena, given, *leaf);
            *leaf = ir_new_register(&builder->ir, VM_UINT64);
            LIST_PUSH(builder->arena, received, *leaf);
        }
    VmLending lending = {.objects = held.count, .words = given.count - held.count};
    build(builder,
          (IrInstruction){VM_CALL_NATIVE, .k.p = (void *)vm_begin_loans, .place = call->place,
                          .data = arena_copy(&builder->vm->arena, &lending, sizeof lending),
                          .arguments = given.items, .argument_count = given.count,
                          .reference_arguments = references, .reference_argument_count = held.count,
                          .results = received.items, .result_count = received.count});
    for (int i = 0; i < held.count; i++) {
        build(builder, (IrInstruction){VM_KEEP, .operands = {held.items[i]}});
        build(builder,
              (IrInstruction){VM_MOVE, .result = held.items[i], .operands = {received.items[i]}});
    }
    return true;
}

static Value *end_loans(Builder *builder, Value *result)
{
    Value *word = is_pointer(builder->vm, result->type) ? result : value_of_integer(builder, 0);
    Value *aimed = build_native(builder, vm_end_loans, NULL, word->type, &word, 1);
    return word == result ? aimed : result;
}

// Tells an observer of the call, and first of its arguments, whose scalars are in `leaves`.
static void announce_entry(Builder *builder, const VmForeignCall *call, const IrRegister *leaves)
{
    for (int i = 0; i < call->count; leaves += call->arguments[i++]->type->leaf_count) {
        const VmType *type = call->arguments[i]->type;
        announce_pointers(builder, type, leaves);
        if (i == 0 && type->leaf_count == 1 && !is_pointer(builder->vm, type) &&
            !vm_scalar_is_float(type->leaves[0].scalar))
            build_event(builder, GC_EVENT_NUMBER_PASSED, *leaves, NULL);
    }
    build_event(builder, GC_EVENT_CALL_ENTERED, build_word(builder, (intptr_t)call->place),
                call->place);
}

// Whether an observer can let the call go without events; see gc/stop/repeats.h.
static bool may_be_repeat(const VmRuntime *vm, const VmForeignCall *call)
{
    return vm_observes(vm, GC_EVENT_POINTER_PASSED) && !vm_observes(vm, GC_EVENT_SWITCH_POINT) &&
           !is_pointer(vm, call->result);
}

// The first call is no repeat, so it looks the symbol up before it is announced.
static void announce_unless_repeat(Builder *builder, const VmForeignCall *call,
                                   const IrRegister *leaves)
{
    IrInstruction test = {VM_IS_REPEAT, .k.p = (void *)call->place, .place = call->place};
    IrBlock *ready = build_branch_unless(builder, build_result(builder, VM_UINT8, test));
    builder->block->is_cold = true;
    if (call->symbol)
        address_of(builder, call);
    announce_entry(builder, call, leaves);
    build_start(builder, ready);
}

Value *build_foreign_call(Builder *builder, const VmForeignCall *call)
{
    // An observer must not see the symbol's lookup as a part of the call.
    bool may_repeat = may_be_repeat(builder->vm, call);
    bool is_observed = vm_observes(builder->vm, GC_EVENT_CALL_ENTERED) && !may_repeat;
    IrRegister address =
        is_observed || call->native || !call->symbol || gc_needs_loans(&builder->vm->options.gc)
            ? address_of(builder, call)
            : 0;
    build_event(builder, GC_EVENT_SWITCH_POINT, build_word(builder, 0), call->place);
    Registers leaves = {0};
    if (call->native)
        LIST_PUSH(builder->arena, leaves, address);
    const int first_leaf = leaves.count;
    for (int i = 0; i < call->count; i++)
        value_flatten(builder, call->arguments[i], call->arguments[i]->type, &leaves);
    bool has_loans = begin_loans(builder, call, &leaves);
    const IrRegister *arguments = leaves.count ? leaves.items + first_leaf : NULL;
    (may_repeat ? announce_unless_repeat : announce_entry)(builder, call, arguments);
    IrInstruction native = {VM_CALL_NATIVE, .k.p = (void *)call->native, .place = call->place,
                            .data = call->data};
    Value *result = call->native ? build_outgoing(builder, native, leaves, call->result, false)
                                 : call_directly(builder, call, address, leaves);
    if (may_repeat)
        build(builder, (IrInstruction){VM_CALL_LEFT, .k.p = (void *)call->place});
    else
        build_event(builder, GC_EVENT_CALL_LEFT, build_word(builder, (intptr_t)call->place), NULL);
    if (result && has_loans)
        result = end_loans(builder, result);
    if (result && vm_observes(builder->vm, GC_EVENT_POINTER_RETURNED) &&
        is_pointer(builder->vm, call->result)) {
        value_flatten(builder, result, result->type, &leaves);
        build_event(builder, GC_EVENT_POINTER_RETURNED, leaves.items[leaves.count - 1], NULL);
    }
    return result;
}
