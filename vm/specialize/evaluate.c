// Walks the core tree: literals, variables, globals and the arguments of calls.
#include "vm/specialize/builder.h"

#include <string.h>

static Value *evaluate_literal(Builder *builder, CoreLiteral literal)
{
    VmRuntime *vm = builder->vm;
    if (literal.kind == CORE_NOTHING)
        return value_of_nothing(builder);
    if (literal.kind == CORE_SYMBOL)
        return value_of_name(builder, literal.text);
    if (literal.kind == CORE_STRING)
        return value_of(
            builder, vm_literal_string(vm, literal.text, literal.bits, builder->code->transient));
    VmType *types[] = {
        [CORE_BOOL] = vm->types.boolean,    [CORE_INT64] = vm->types.int64,
        [CORE_UINT8] = vm->types.uint8,     [CORE_UINT16] = vm->types.uint16,
        [CORE_UINT32] = vm->types.uint32,   [CORE_UINT64] = vm->types.uint64,
        [CORE_FLOAT32] = vm->types.float32, [CORE_FLOAT64] = vm->types.float64,
        [CORE_CHAR] = vm->types.character,
    };
    VmScalar scalar = types[literal.kind]->family->scalar;
    return value_in(builder, types[literal.kind],
                    ir_new_constant(&builder->ir, scalar, vm_load_scalar(scalar, &literal.bits)));
}

static bool raise_undefined(VmThread *thread, VmSlot *slots)
{
    return vm_raise_undefined(thread, ((VmString *)slots[0].p)->bytes);
}

static Value *undefined(Builder *builder, const char *name)
{
    Value *symbol = value_of_name(builder, vm_name(builder->vm, name ? name : "?"));
    return build_native(builder, raise_undefined, NULL, builder->vm->types.bottom, &symbol, 1);
}

static Value *read_local(Builder *builder, int variable)
{
    Local *local = &builder->frame->locals[variable];
    const char *name = builder->frame->lambda->variable_names[variable];
    if (!local->value)
        return undefined(builder, name);
    if (local->defined) {
        IrBlock *present = build_branch_unless(builder, local->defined->reg);
        undefined(builder, name);
        build_enter(builder, present);
        local->defined = NULL;
    }
    return local->value;
}

void evaluate_assignment(Builder *builder, int variable, Value *value)
{
    builder->frame->locals[variable] = (Local){value, NULL};
    for (Scope *scope = builder->frame->scopes; scope; scope = scope->outer)
        if (scope->carried)
            carried_store(builder, scope->carried, variable);
}

static bool is_being_redefined(const Builder *builder, const char *name)
{
    for (int i = 0; i < builder->redefined.count; i++)
        if (builder->redefined.items[i] == name)
            return true;
    return false;
}

static VmBinding *resolve(Builder *builder, const Core *global)
{
    VmBinding *own = global->name ? vm_program_binding(builder->vm, global->name) : NULL;
    if (own)
        depend_on(builder, &own->dependents);
    if (!global->library_name ||
        (own && (own->kind != VM_UNDECLARED || is_being_redefined(builder, own->name))))
        return own;
    VmBinding *library = vm_library_binding(builder->vm, global->library_name);
    return library->kind == VM_UNDECLARED && own ? own : library;
}

static Value *read_global(Builder *builder, VmBinding *binding)
{
    VmRuntime *vm = builder->vm;
    bool is_settled = binding->in_library || !is_being_redefined(builder, binding->name);
    if (binding->kind == VM_CONSTANT && is_settled) {
        Value *value = value_of(builder, binding->value);
        bool is_computed = binding->in_library && value->count == 1 &&
                           strcmp(value->type->family->name, "_Computed") == 0;
        return is_computed ? call_value(builder, value->parts, 1, NULL) : value;
    }
    void *now = __atomic_load_n(&binding->value, __ATOMIC_ACQUIRE);
    if (builder->is_folding && now) {
        vm_keep_alive(vm, now);
        return value_of(builder, now);
    }
    build_switch_point(builder, build_word(builder, (intptr_t)binding));
    IrRegister object =
        build_result(builder, VM_REFERENCE, (IrInstruction){VM_LOAD_GLOBAL, .k.p = binding});
    Value *value = value_assume(builder, value_in(builder, vm->types.any, object),
                                binding->kind == VM_VARIABLE ? binding->type : vm->types.any);
    if (value && now && !value->type->is_exact && !vm_type_of(now)->is_kind)
        value->likely = vm_type_of(now);
    return value;
}

Value *evaluate_library_name(Builder *builder, const char *name)
{
    return read_global(builder, vm_library_binding(builder->vm, vm_name(builder->vm, name)));
}

static Value *write_global(Builder *builder, const char *name, Value *value)
{
    VmRuntime *vm = builder->vm;
    VmBinding *binding = vm_program_binding(vm, name);
    if (binding->kind == VM_UNDECLARED)
        vm_declare_variable(vm, binding, vm->types.any);
    depend_on(builder, &binding->dependents);
    if (binding->kind == VM_CONSTANT)
        return build_message(
            builder, "ErrorException",
            arena_format(builder->arena,
                         "invalid assignment to constant Main.%s. This redefinition may be "
                         "permitted using the `const` keyword.",
                         name));
    Value *stored =
        call_library(builder, "_convert", (Value *[]){value_of(builder, binding->type), value}, 2);
    if (!stored)
        return NULL;
    IrRegister object = value_box(builder, stored);
    build_switch_point(builder, build_word(builder, (intptr_t)binding));
    build(builder, (IrInstruction){VM_STORE_GLOBAL, .operands = {object}, .k.p = binding});
    return value;
}

static Value *is_defined(Builder *builder, const Core *variable)
{
    if (variable->kind == CORE_LOCAL) {
        Local local = builder->frame->locals[variable->variable];
        return local.defined ? local.defined : value_of_bool(builder, local.value != NULL);
    }
    VmBinding *binding = resolve(builder, variable);
    if (binding->kind == VM_CONSTANT || binding->in_library)
        return value_of_bool(builder, binding->kind == VM_CONSTANT);
    return value_is_set(builder, build_word(builder, (intptr_t)&binding->value), 0);
}

static void forget(Frame *frame, const Core *block)
{
    for (int i = 0; i < block->fresh_count; i++)
        frame->locals[block->fresh[i]] = (Local){0};
}

static Value *evaluate_block(Builder *builder, const Core *core, bool is_used)
{
    Frame *frame = builder->frame;
    Scope scope = {.core = core, .outer = frame->scopes};
    frame->scopes = &scope;
    forget(frame, core);
    Value *value = core->count ? NULL : value_of_nothing(builder);
    for (int i = 0; i < core->count && (value || i == 0); i++) {
        builder->is_abandoned |= builder->cost > builder->hopeless_cost;
        LocalsMark mark = locals_mark(frame);
        if ((value = evaluate(builder, core->children[i], is_used && i == core->count - 1)))
            locals_release(frame, mark);
    }
    if (value)
        forget(frame, core);
    frame->scopes = scope.outer;
    return value;
}

// Puts each reference of the value in a second register, whose object no collection will move.
static void hold_steady(Builder *builder, const Value *value, Registers *held)
{
    bool is_permanent = value->form == FORM_BOXED && value_is_constant(builder, value) &&
                        gc_mark_of(value_bits(builder, value).p) == GC_PERMANENT;
    if (value->form == FORM_BOXED && !is_permanent) {
        IrRegister reg =
            build_result(builder, VM_REFERENCE, (IrInstruction){VM_HOLD, .operands = {value->reg}});
        builder->ir.registers.items[reg].is_held = true;
        LIST_PUSH(builder->arena, *held, reg);
    }
    for (int i = 0; i < value->count; i++)
        hold_steady(builder, value->parts[i], held);
}

// The values of the children, after `spare` free places; or NULL.
static Value **evaluate_children(Builder *builder, const Core *core, int count, int spare)
{
    Value **values = ARENA_NEW(builder->arena, Value *, count + spare);
    for (int i = 0; i < count; i++) {
        const Core *child = core->children[i];
        if (!(values[spare + i] =
                  evaluate(builder, child->kind == CORE_SPLAT ? child->children[0] : child, true)))
            return NULL;
    }
    builder->frame->line = core->line;
    builder->frame->column = core->column;
    return values;
}

// The values are kept on every way out of the body: its end, an exit, and an error.
static Value *evaluate_preserve(Builder *builder, const Core *core, bool is_used)
{
    int count = core->count - 1;
    Value **kept = evaluate_children(builder, core, count, 0);
    if (!kept)
        return NULL;
    Registers held = {0};
    for (int i = 0; i < count && vm_objects_move(builder->vm); i++)
        hold_steady(builder, kept[i], &held);
    int first_block = builder->ir.blocks.count;
    build_start(builder, build_block(builder));
    builder->frame->held_for_call = core->keeps_arguments ? held : (Registers){0};
    Value *value = evaluate(builder, core->children[count], is_used);
    builder->frame->held_for_call = (Registers){0};
    IrBlock *end = builder->block;
    for (int i = first_block; i < builder->ir.blocks.count; i++) {
        IrBlock *block = builder->ir.blocks.items[i];
        if (block->successors[0] && ir_terminator(block)->opcode != VM_JUMP)
            continue;
        VmOpcode last = block->code.count ? ir_terminator(block)->opcode : VM_MOVE;
        if (last == VM_JUMP &&
            (block->code.count < 2 || block->code.items[block->code.count - 2].opcode != VM_POLL))
            continue;
        int trailing = last == VM_JUMP ? 2 : last == VM_THROW || last == VM_UNREACHABLE;
        IrInstruction tail[2];
        block->code.count -= trailing;
        for (int j = 0; j < trailing; j++)
            tail[j] = block->code.items[block->code.count + j];
        build_enter(builder, block);
        for (int j = 0; j < count; j++)
            build_for_references(builder, VM_KEEP, kept[j]);
        for (int j = 0; j < held.count; j++)
            build(builder, (IrInstruction){VM_KEEP, .operands = {held.items[j]}});
        for (int j = 0; j < trailing; j++)
            LIST_PUSH(builder->arena, block->code, tail[j]);
    }
    build_enter(builder, end);
    return value;
}

static bool is_spreadable(const Builder *builder, const Value *value)
{
    const VmRuntime *vm = builder->vm;
    return value->form == FORM_FIELDS && (value->type->family == vm->tuple_family ||
                                          value->type->family == vm->named_tuple_family);
}

static Value *evaluate_call(Builder *builder, const Core *core)
{
    Value **values = evaluate_children(builder, core, core->count, 0);
    if (!values)
        return NULL;
    int count = 0;
    bool has_splat = false, is_static = true;
    for (int i = 0; i < core->count; i++) {
        bool is_splat = core->children[i]->kind == CORE_SPLAT;
        has_splat |= is_splat;
        is_static &= !is_splat || is_spreadable(builder, values[i]);
        count += is_splat ? values[i]->count : 1;
    }
    if (!has_splat)
        return call_value(builder, values, count, NULL);
    Value **spread = ARENA_NEW(builder->arena, Value *, count), **next = spread;
    for (int i = 0; i < core->count; i++) {
        if (core->children[i]->kind != CORE_SPLAT)
            values[i] = value_tuple(builder, &values[i], 1);
        for (int j = 0; is_static && j < values[i]->count; j++)
            *next++ = values[i]->parts[j];
    }
    return is_static ? call_value(builder, spread, count, NULL)
                     : call_library(builder, "_splat", values, core->count);
}

static Value *evaluate_where(Builder *builder, const Core *core)
{
    Value **bounds = evaluate_children(builder, core, 2, 0);
    if (!bounds)
        return NULL;
    VmType *lower = value_as_type(builder, bounds[0]), *upper = value_as_type(builder, bounds[1]);
    if (!lower || !upper)
        return build_message(builder, "ErrorException",
                             "the bounds of a type variable must be constant types");
    VmType *variable = vm_variable_type(
        builder->vm, builder->frame->lambda->variable_names[core->variable], lower, upper);
    builder->frame->locals[core->variable] = (Local){value_of(builder, variable), NULL};
    Value *body = evaluate(builder, core->children[2], true);
    builder->frame->locals[core->variable] = (Local){0};
    if (body && !value_as_type(builder, body))
        return build_message(builder, "ErrorException", "`where` must follow a constant type");
    return body ? value_of(builder,
                           vm_where_type(builder->vm, variable, value_as_type(builder, body)))
                : NULL;
}

static bool raise_fault(VmThread *thread, VmDefinitionFault fault)
{
    if (fault.unfolded && fault.unfolded->static_count == 0 &&
        !vm_run_statement(thread, fault.unfolded, false, false))
        return false;
    return vm_raise_message(thread, "ErrorException", "%s", fault.message);
}

static bool raise_stored_fault(VmThread *thread, VmSlot *slots)
{
    (void)slots;
    return raise_fault(thread, *(const VmDefinitionFault *)vm_position(thread)->site->data);
}

static Value *evaluate_closure(Builder *builder, const Core *core)
{
    VmRuntime *vm = builder->vm;
    Value **values = evaluate_children(builder, core, core->count, 1);
    if (!values)
        return NULL;
    VmDefinitionFault fault = {0};
    VmFamily *family = vm->loader->closure_family(vm, core->closure, &fault);
    if (!family)
        return build_native(builder, raise_stored_fault,
                            arena_copy(&vm->arena, &fault, sizeof fault), vm->types.bottom, NULL,
                            0);
    values[0] = value_of(builder, family->template);
    return call_library(builder, "_closure", values, core->count + 1);
}

static bool define(VmThread *thread, VmSlot *slots)
{
    (void)slots;
    if (!vm_begin_compiling(thread))
        return false;
    VmDefinitionFault fault =
        thread->vm->loader->define(thread->vm, vm_position(thread)->site->data);
    return vm_end_compiling(thread) && (!fault.message || raise_fault(thread, fault));
}

static Value *evaluate_definition(Builder *builder, const CoreDefinition *definition)
{
    if (definition->kind == CORE_DEFINE_METHOD)
        builder->has_new_methods = true;
    else
        LIST_PUSH(builder->arena, builder->redefined, definition->name);
    return build_native(builder, define, definition, builder->vm->types.nothing, NULL, 0);
}

Value *evaluate(Builder *builder, const Core *core, bool is_used)
{
    if (core->line) {
        builder->frame->line = core->line;
        builder->frame->column = core->column;
    }
    if (builder->arena->size > VM_LARGEST_WALK)
        builder->vm->budget.excess =
            "a function is too large to compile, with all that it inlines; split it up";
    if (builder->is_abandoned || budget_is_exceeded(&builder->vm->budget))
        return NULL;
    Value *value;
    switch (core->kind) {
    case CORE_LITERAL:
        return evaluate_literal(builder, core->literal);
    case CORE_LOCAL:
        return read_local(builder, core->variable);
    case CORE_SET_LOCAL:
        if ((value = evaluate(builder, core->children[0], true)))
            evaluate_assignment(builder, core->variable, value);
        return value;
    case CORE_GLOBAL:
        return read_global(builder, resolve(builder, core));
    case CORE_SET_GLOBAL:
        value = evaluate(builder, core->children[0], true);
        return value ? write_global(builder, core->name, value) : NULL;
    case CORE_IS_DEFINED:
        return is_defined(builder, core->children[0]);
    case CORE_BLOCK:
        return evaluate_block(builder, core, is_used);
    case CORE_IF:
        return evaluate_if(builder, core, is_used);
    case CORE_LOOP:
        return evaluate_loop(builder, core);
    case CORE_FOR:
        return evaluate_for(builder, core);
    case CORE_LABEL:
        return evaluate_label(builder, core, is_used);
    case CORE_EXIT:
        return evaluate_exit(builder, core);
    case CORE_TRY:
        return evaluate_try(builder, core, is_used);
    case CORE_PRESERVE:
        return evaluate_preserve(builder, core, is_used);
    case CORE_CALL:
        return evaluate_call(builder, core);
    case CORE_WHERE:
        return evaluate_where(builder, core);
    case CORE_CLOSURE:
        return evaluate_closure(builder, core);
    case CORE_DEFINE:
        return evaluate_definition(builder, core->definition);
    case CORE_SPLAT:
        break;
    }
    return build_message(builder, "ErrorException", "`...` outside a call");
}

Value *evaluate_lambda(Builder *builder, const CoreLambda *lambda, VmType *signature,
                       VmType **statics, Value **arguments, int count, Value *keywords)
{
    Frame frame = {lambda,
                   signature,
                   ARENA_NEW(builder->arena, Local, lambda->variable_count + 1),
                   .line = lambda->line,
                   .caller = builder->frame,
                   .last_label = lambda->body};
    while (frame.last_label->kind == CORE_BLOCK && frame.last_label->count)
        frame.last_label = frame.last_label->children[frame.last_label->count - 1];
    int fixed = lambda->parameter_count - lambda->has_rest;
    for (int i = 0; i < fixed && i < count; i++)
        frame.locals[i].value = arguments[i];
    if (lambda->has_rest)
        frame.locals[fixed].value = value_tuple(builder, arguments + fixed, count - fixed);
    Local *after_parameters = frame.locals + lambda->parameter_count;
    for (int i = 0; statics && i < lambda->static_count; i++)
        after_parameters[i].value =
            statics[i] ? value_of(builder, vm_parameter_object(statics[i])) : NULL;
    if (lambda->has_keywords)
        after_parameters[lambda->static_count].value =
            keywords ? keywords : value_named_tuple(builder, NULL, NULL, 0);
    builder->frame = &frame;
    Value *result = evaluate(builder, lambda->body, true);
    builder->frame = frame.caller;
    return result;
}
