// Builtins that leave the current code, define globals, or ask the specialiser what it knows.
#include "vm/specialize/builtins/builtins.h"

#include <string.h>

static Value *throw_value(Builder *builder, Call call)
{
    IrRegister error = value_box(builder, call.arguments[0]);
    return build_end(builder,
                     (IrInstruction){VM_THROW, .operands = {error}, .k.i = call.builtin->variant});
}

static Value *safepoint(Builder *builder, Call call)
{
    (void)call;
    build(builder, (IrInstruction){VM_POLL, .k.i = true});
    return value_of_nothing(builder);
}

static Value *quick_native(Builder *builder, VmQuickFunction *function, VmType *result, Call call)
{
    Registers registers = {0};
    for (int i = 2; i < call.count; i++)
        value_flatten(builder, call.arguments[i], call.arguments[i]->type, &registers);
    IrInstruction instruction = {VM_CALL_QUICK, .k.p = (void *)function,
                                 .argument_count = registers.count, .arguments = registers.items};
    if (result == builder->vm->types.nothing)
        return build(builder, instruction), value_of_nothing(builder);
    instruction.is_removable = true;
    return value_in(builder, result, build_result(builder, VM_UINT64, instruction));
}

static Value *native(Builder *builder, Call call)
{
    const char *name = value_text(builder, call.arguments[0]);
    if (!name)
        return call_with_constant(builder, call, 0);
    const VmNative *found = builder->vm->loader->find_native(builder->vm, name);
    VmType *result = value_as_type(builder, call.arguments[1]);
    if (!found || !result)
        return build_message(builder, "ErrorException",
                             arena_format(builder->arena, "there is no native %s", name));
    if (found->quick)
        return quick_native(builder, found->quick, result, call);
    return build_native(builder, found->function, found, result, call.arguments + 2,
                        call.count - 2);
}

static Value *boxed(Builder *builder, Call call)
{
    return value_boxed(builder, call.arguments[0]);
}

static Value *inferred(Builder *builder, Call call)
{
    Checkpoint checkpoint = build_checkpoint(builder);
    // The answer must depend on the types alone: an empty range still has an element type.
    Value *arguments[call.count];
    Registers unused = {0};
    for (int i = 0; i < call.count; i++)
        arguments[i] = value_fresh(builder, call.arguments[i]->type, false, &unused);
    Value *result = call_value(builder, arguments, call.count, NULL);
    build_rollback(builder, checkpoint);
    return value_of(builder, result ? vm_visible_type(builder->vm, result->type)
                                    : builder->vm->types.bottom);
}

static Value *lazily(Builder *builder, Call call)
{
    return call_dynamically(builder, (Site){.arguments = call.arguments, .count = call.count});
}

static Value *is_constant(Builder *builder, Call call)
{
    return value_of_bool(builder, value_is_constant(builder, call.arguments[0]));
}

// A search forks each schedule at the first new thread, so what is compiled by then is compiled
// once.
static Value *compile_ahead(Builder *builder, Call call)
{
    VmRuntime *vm = builder->vm;
    VmType *result = value_as_type(builder, call.arguments[0]);
    VmType *unboxed = value_as_type(builder, call.arguments[1]);
    if (!vm->options.gc.observer.scheduler || !result || !unboxed)
        return value_of_nothing(builder);
    int boxed = call.count - 2, count = boxed + unboxed->count;
    VmType *declared[count], *exact[count];
    for (int i = 0; i < count; i++) {
        exact[i] = i < boxed ? vm_visible_type(vm, call.arguments[i + 2]->type)
                             : unboxed->parameters[i - boxed];
        declared[i] = i < boxed ? vm->types.any : exact[i];
        if (!exact[i]->is_exact)
            return value_of_nothing(builder);
    }
    vm_adapter(vm, vm_tuple_type(vm, declared, count), vm_tuple_type(vm, exact, count), result);
    return value_of_nothing(builder);
}

static Value *applicable(Builder *builder, Call call)
{
    VmType *signature = value_tuple_type(builder, call.arguments, call.count);
    return value_of_bool(builder,
                         call.arguments[0]->type->family->builtin ||
                             call_match(builder, signature, false)->outcome == VM_MATCH_ONE);
}

static bool list_code(VmThread *thread, VmSlot *slots)
{
    VmPrintout text;
    if (vm_open_printout(&text))
        vm_print_code(text.out, vm_position(thread)->site->data);
    return vm_return_printout(thread, slots, &text);
}

static Value *bytecode(Builder *builder, Call call)
{
    VmType *signature = value_tuple_type(builder, call.arguments, call.count);
    VmMatch *match = call_match(builder, signature, false);
    VmCode *code =
        match->outcome == VM_MATCH_ONE ? specialize_method(builder, match, signature, NULL) : NULL;
    if (!code)
        return call_mismatch(builder, (Call){NULL, call.arguments + 1, call.count - 1});
    depend_on(builder, &code->callers);
    return build_native(builder, list_code, code, builder->vm->types.string, NULL, 0);
}

static bool box_for_ever(VmThread *thread, VmSlot *slots)
{
    return vm_return(slots, vm_box_permanent(thread->vm, thread->vm->types.raw_pointer, slots));
}

// An address stays off the heap, so that taking a @cfunction in a manual region allocates nothing.
static IrRegister lasting_box(Builder *builder, Value *value)
{
    if (value->type != builder->vm->types.raw_pointer)
        return value_box(builder, value);
    return build_native(builder, box_for_ever, NULL, builder->vm->types.any, &value, 1)->reg;
}

// The result is kept in a global that no program can name. The first to store one wins.
static Value *once(Builder *builder, Call call)
{
    VmRuntime *vm = builder->vm;
    const char *name = arena_format(builder->arena, "#once %d", call.arguments[0]->type->id);
    VmBinding *binding = vm_program_binding(vm, vm_name(vm, name));
    void *known = __atomic_load_n(&binding->value, __ATOMIC_ACQUIRE);
    if (known)
        return value_of(builder, known);
    if (binding->kind == VM_UNDECLARED)
        vm_declare_variable(vm, binding, vm->types.any);
    IrRegister cell = build_word(builder, (intptr_t)&binding->value), zero = build_word(builder, 0);
    IrBlock *filled = build_branch_unless(builder, value_is_set(builder, cell, 0)->reg);
    Value *made = call_value(builder, call.arguments, 1, NULL);
    if (made) {
        VmAtomic exchange = {.scalar = VM_UINT64, .action = VM_ATOMIC_CAS};
        build_result(builder, VM_UINT64,
                     (IrInstruction){VM_ATOMIC,
                                     .operands = {cell, zero, lasting_box(builder, made)},
                                     .k = exchange.packed});
        build_jump(builder, filled);
    }
    build_enter(builder, filled);
    return value_assume(builder, value_load(builder, vm->types.any, cell, 0),
                        made ? made->type : vm->types.bottom);
}

static bool define_constant_now(VmThread *thread, VmSlot *slots)
{
    return vm_set_global(thread, ((VmString *)slots[0].p)->bytes, slots[1].p, true);
}

static Value *define_constant(Builder *builder, Call call)
{
    Value *arguments[] = {call.arguments[0], value_boxed(builder, call.arguments[1])};
    LIST_PUSH(builder->arena, builder->redefined, value_text(builder, call.arguments[0]));
    build_native(builder, define_constant_now, NULL, builder->vm->types.nothing, arguments, 2);
    return call.arguments[1];
}

// As in Julia, a declaration takes effect when its statement is compiled.
static Value *declare_global(Builder *builder, Call call)
{
    VmRuntime *vm = builder->vm;
    VmBinding *binding = vm_program_binding(vm, value_text(builder, call.arguments[0]));
    VmType *type = value_as_type(builder, call.arguments[1]);
    if (!type)
        return call_mismatch(builder, call);
    if (binding->kind == VM_UNDECLARED ||
        (binding->kind == VM_VARIABLE && binding->type == vm->types.any && !binding->value))
        vm_declare_variable(vm, binding, type);
    if (binding->kind == VM_VARIABLE && vm_same_type(vm, binding->type, type))
        return value_of_nothing(builder);
    return build_message(builder, "ErrorException",
                         arena_format(builder->arena,
                                      "cannot set type for global %s. It already has a value or "
                                      "is already set to a different type.",
                                      binding->name));
}

const VmBuiltin vm_control_builtins[] = {
    {"throw", throw_value, 1, 1, 0, false},
    {"_rethrow", throw_value, 1, 1, 0, true},
    {"_safepoint", safepoint, 0, 0, 0, 0},
    {"_native", native, 2, ANY_COUNT, ALL_EXACT, 0},
    {"_boxed", boxed, 1, 1, 0, 0},
    {"_inferred", inferred, 1, ANY_COUNT, 0, 0},
    {"_lazily", lazily, 1, ANY_COUNT, 0, 0},
    {"_is_constant", is_constant, 1, 1, 0, 0},
    {"_compile_ahead", compile_ahead, 3, ANY_COUNT, 0, 0},
    {"applicable", applicable, 1, ANY_COUNT, ALL_EXACT, 0},
    {"_bytecode", bytecode, 1, ANY_COUNT, ALL_EXACT, 0},
    {"_once", once, 1, 1, ALL_EXACT, 0},
    {"_define_constant", define_constant, 2, 2, FIRST, 0},
    {"_declare_global", declare_global, 2, 2, ALL_EXACT, 0},
    {0},
};

static const VmBuiltin *find_in(const VmBuiltin *table, const char *name)
{
    for (; table && table->name; table++)
        if (table->name[0] == name[0] && table->name[1] == name[1] &&
            strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

const VmBuiltin *vm_find_builtin(const VmRuntime *vm, const char *name)
{
    const VmBuiltin *const own[] = {vm_scalar_builtins,
                                    vm_object_builtins,
                                    vm_memory_builtins,
                                    vm_type_builtins,
                                    vm_control_builtins,
                                    vm_named_builtins,
                                    NULL};
    const VmBuiltin *found = NULL;
    for (int i = 0; !found && own[i]; i++)
        found = find_in(own[i], name);
    for (int i = 0; !found && i < VM_LARGEST_LAYER_COUNT; i++)
        found = vm->options.layers[i] ? find_in(vm->options.layers[i]->builtins, name) : NULL;
    return found;
}
