// Branches, loops and error handlers.
#include "vm/specialize/builder.h"

#include <string.h>

// On the path on which `truth` is `outcome`, narrows the variables that it tested.
static bool narrow(Builder *builder, const Value *truth, bool outcome)
{
    Frame *frame = builder->frame;
    Value *subject = truth->subject, *narrowed = NULL;
    for (int i = 0; subject && i <= frame->lambda->variable_count; i++) {
        if (frame->locals[i].value != subject || frame->locals[i].defined)
            continue;
        if (!narrowed)
            narrowed = value_assume(builder, subject,
                                    outcome != truth->negated
                                        ? truth->tested
                                        : vm_subtract(builder->vm, subject->type, truth->tested));
        if (!narrowed)
            return false;
        frame->locals[i].value = narrowed;
    }
    return true;
}

static void branch_on(Builder *builder, Value *truth, Join *yes, Join *no)
{
    Value *nothing = value_of_nothing(builder);
    if (value_is_constant(builder, truth)) {
        join_add(builder, value_bits(builder, truth).u ? yes : no, nothing);
        return;
    }
    Local *before = locals_copy(builder, builder->frame);
    IrBlock *otherwise = build_branch(builder, truth->reg);
    join_add(builder, yes, narrow(builder, truth, true) ? nothing : NULL);
    builder->frame->locals = before;
    build_enter(builder, otherwise);
    join_add(builder, no, narrow(builder, truth, false) ? nothing : NULL);
}

// The parts of `a && b` branch straight to where the whole would, so each narrows its variables.
static void branch(Builder *builder, const Core *condition, Join *yes, Join *no)
{
    if (condition->kind != CORE_IF) {
        Value *truth = evaluate(builder, condition, true);
        if (truth && (truth = value_check(builder, truth, builder->vm->types.boolean, "if")))
            branch_on(builder, truth, yes, no);
        return;
    }
    Join sides[] = {join_open(builder, builder->frame), join_open(builder, builder->frame)};
    branch(builder, condition->children[0], &sides[0], &sides[1]);
    for (int i = 0; i < 2; i++)
        if (join_close(builder, &sides[i]))
            branch(builder, condition->children[1 + i], yes, no);
}

Value *evaluate_if(Builder *builder, const Core *core, bool is_used)
{
    Join end = join_open(builder, builder->frame), sides[] = {end, end};
    end.is_unused = !is_used;
    branch(builder, core->children[0], &sides[0], &sides[1]);
    for (int i = 0; i < 2; i++)
        if (join_close(builder, &sides[i]))
            join_add(builder, &end, evaluate(builder, core->children[1 + i], is_used));
    return join_close(builder, &end);
}

Value *evaluate_label(Builder *builder, const Core *core, bool is_used)
{
    Frame *frame = builder->frame;
    Join end = join_open(builder, core == frame->last_label ? NULL : frame);
    end.is_unused = !is_used;
    Scope scope = {core, &end, NULL, frame->scopes};
    frame->scopes = &scope;
    Value *value = evaluate(builder, core->children[0], is_used);
    frame->scopes = scope.outer;
    join_add(builder, &end, value);
    return join_close(builder, &end);
}

Value *evaluate_exit(Builder *builder, const Core *core)
{
    Value *value = evaluate(builder, core->children[0], true);
    Scope *scope = builder->frame->scopes;
    for (; !scope->join || scope->core->label != core->label; scope = scope->outer)
        for (int i = 0; scope->core->kind == CORE_BLOCK && i < scope->core->fresh_count; i++)
            builder->frame->locals[scope->core->fresh[i]] = (Local){0};
    join_add(builder, scope->join, value);
    return NULL;
}

typedef struct Loop {
    const Core *core;
    Carried carried;
    IrBlock *head;
    Join *end;
    Value *iterable;
    IrRegister first, last;
} Loop;

// Walks one round of the loop again and again, until what it carries back fits its head.
static void settle(Builder *builder, Loop *loop, void (*round)(Builder *builder, Loop *loop))
{
    Frame *frame = builder->frame;
    Checkpoint checkpoint = build_checkpoint(builder);
    Local *entry = frame->locals;
    int exits = loop->end ? loop->end->edges.count : 0;
    for (;;) {
        frame->locals = entry;
        frame->locals = locals_copy(builder, frame);
        carried_open(builder, &loop->carried);
        if (!builder->preheader) {
            IrBlock *preheader = build_block(builder);
            build_start(builder, preheader->preheader = preheader);
        }
        build_start(builder, loop->head = build_block(builder));
        carried_read(builder, &loop->carried);
        round(builder, loop);
        if (!loop->carried.is_too_narrow)
            return;
        build_rollback(builder, checkpoint);
        if (loop->end)
            loop->end->edges.count = exits;
    }
}

static void go_back(Builder *builder, Loop *loop)
{
    carried_store(builder, &loop->carried, -1);
    build(builder, (IrInstruction){.opcode = VM_POLL});
    build_jump(builder, loop->head);
}

static void plain_round(Builder *builder, Loop *loop)
{
    if (evaluate(builder, loop->core->children[0], false))
        go_back(builder, loop);
}

Value *evaluate_loop(Builder *builder, const Core *core)
{
    settle(builder, &(Loop){.core = core, .carried = carried_by(builder, core, false)},
           plain_round);
    return NULL;
}

static void counted_round(Builder *builder, Loop *loop)
{
    evaluate_assignment(builder, loop->core->variable,
                        value_in(builder, loop->iterable->parts[0]->type, loop->first));
    if (!evaluate(builder, loop->core->children[1], false))
        return;
    carried_store(builder, &loop->carried, -1);
    carried_read(builder, &loop->carried);
    build(builder, (IrInstruction){.opcode = VM_POLL});
    build(builder, (IrInstruction){VM_COUNT_UP, .result = loop->first,
                                   .operands = {loop->first, loop->last}});
    builder->block->successors[0] = loop->head;
    build_enter(builder, builder->block->successors[1] = build_block(builder));
    join_add(builder, loop->end, value_of_nothing(builder));
}

static bool is_range_of_integers(const Builder *builder, const Value *value)
{
    const VmFamily *family =
        value->form == FORM_FIELDS && value->count ? value->type->family : NULL;
    if (!family || !family->in_library || builder->vm->options.unoptimized ||
        (strcmp(family->name, "UnitRange") != 0 && strcmp(family->name, "OneTo") != 0))
        return false;
    VmType *element = value->parts[0]->type;
    return value->parts[0]->form == FORM_SCALAR && !vm_scalar_is_float(element->family->scalar);
}

static void count_through(Builder *builder, Loop *loop)
{
    Value *range = loop->iterable;
    VmScalar scalar = range->parts[0]->type->family->scalar;
    IrRegister first = range->count == 2 ? range->parts[0]->reg : build_word(builder, 1);
    loop->last = range->parts[range->count - 1]->reg;
    IrRegister enters = build_operation(
        builder, scalar == VM_UINT64 ? VM_BELOW_EQUAL : VM_LESS_EQUAL, VM_UINT8, first, loop->last);
    Join inside = join_open(builder, builder->frame);
    branch_on(builder, value_in(builder, builder->vm->types.boolean, enters), &inside, loop->end);
    if (!join_close(builder, &inside))
        return;
    loop->first = build_result(builder, scalar, (IrInstruction){VM_MOVE, .operands = {first}});
    loop->carried = carried_by(builder, loop->core, false);
    settle(builder, loop, counted_round);
}

static Value **state_of(const Builder *builder)
{
    return &builder->frame->locals[builder->frame->lambda->variable_count].value;
}

// Calls `iterate`. Leaves the loop if that gives nothing, and else keeps the result as the state.
static bool advance(Builder *builder, Loop *loop, Value *state)
{
    builder->frame->line = loop->core->line;
    builder->frame->column = loop->core->column;
    Value *next =
        call_library(builder, "iterate", (Value *[]){loop->iterable, state}, state ? 2 : 1);
    if (!next)
        return false;
    *state_of(builder) = next;
    Join inside = join_open(builder, builder->frame);
    int exits = loop->end->edges.count;
    branch_on(builder, value_test(builder, next, builder->vm->types.nothing), loop->end, &inside);
    if (loop->end->edges.count > exits)
        loop->end->edges.items[exits].locals[builder->frame->lambda->variable_count].value = NULL;
    return join_close(builder, &inside) != NULL;
}

static Value *part_of(Builder *builder, Value *pair, int index)
{
    return call_library(builder, "getfield", (Value *[]){pair, value_of_integer(builder, index)},
                        2);
}

static void iterating_round(Builder *builder, Loop *loop)
{
    Value *pair = *state_of(builder), *element = part_of(builder, pair, 1);
    Value *state = element ? part_of(builder, pair, 2) : NULL;
    *state_of(builder) = NULL;
    if (!state)
        return;
    evaluate_assignment(builder, loop->core->variable, element);
    if (evaluate(builder, loop->core->children[1], false) && advance(builder, loop, state))
        go_back(builder, loop);
}

void evaluate_loop_over(Builder *builder, const Core *core, Value *iterable, Join *end)
{
    Loop loop = {.core = core, .iterable = iterable, .end = end};
    if (is_range_of_integers(builder, iterable)) {
        count_through(builder, &loop);
    } else if (advance(builder, &loop, NULL)) {
        loop.carried = carried_by(builder, core, true);
        settle(builder, &loop, iterating_round);
    }
}

Value *evaluate_for(Builder *builder, const Core *core)
{
    builder->wants_guesses++;
    Value *iterable = evaluate(builder, core->children[0], true);
    builder->wants_guesses--;
    if (!iterable)
        return NULL;
    builder->frame->line = core->line;
    builder->frame->column = core->column;
    Join end = join_open(builder, builder->frame);
    const VmOptimizer *optimizer = builder->vm->optimizer;
    (optimizer ? optimizer->loop_over : evaluate_loop_over)(builder, core, iterable, &end);
    return join_close(builder, &end);
}

// The handler cannot know where the error struck, so each assignment in the body also goes to
// registers that the handler reads.
Value *evaluate_try(Builder *builder, const Core *core, bool is_used)
{
    Frame *frame = builder->frame;
    Carried carried = carried_by(builder, core->children[0], false);
    Scope scope = {core, NULL, &carried, frame->scopes};
    Checkpoint checkpoint = build_checkpoint(builder);
    Join end = join_open(builder, frame);
    end.is_unused = !is_used;
    Local *entry = frame->locals;
    IrBlock *handler;
    Value *value;
    for (;;) {
        frame->locals = locals_copy(builder, frame);
        carried_open(builder, &carried);
        builder->handler = handler = build_block(builder);
        build_start(builder, build_block(builder));
        frame->scopes = &scope;
        value = evaluate(builder, core->children[0], is_used);
        frame->scopes = scope.outer;
        if (!carried.is_too_narrow)
            break;
        build_rollback(builder, checkpoint);
        frame->locals = entry;
    }
    join_add(builder, &end, value);
    build_enter(builder, handler);
    frame->locals = entry;
    carried_read(builder, &carried);
    IrRegister error = build_result(builder, VM_REFERENCE, (IrInstruction){.opcode = VM_CATCH});
    evaluate_assignment(builder, core->variable, value_in(builder, builder->vm->types.any, error));
    join_add(builder, &end, evaluate(builder, core->children[1], is_used));
    return join_close(builder, &end);
}
