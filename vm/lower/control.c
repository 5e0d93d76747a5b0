// Conditions, loops, `let` and `try`.
//
// A `finally` block is lowered once, and its tree is placed on each way out of the `try`: after
// its value, after an error, and on a detour for each `break`, `continue` or `return` that crosses
// it.
#include "vm/lower/lowering.h"

typedef struct Detour {
    Target *destination;
    Target way_out;
} Detour;

typedef struct Finally {
    LIST_OF(Detour) detours;
} Finally;

Target vm_new_target(Lowering *l)
{
    return (Target){.label = l->function->label_count++, .finally = l->function->finally};
}

Core *vm_label(Lowering *l, const Target *target, Core *body)
{
    if (!target->used)
        return body;
    Core *label = CORE(l, CORE_LABEL, body);
    label->label = target->label;
    return label;
}

static Core *leave(Lowering *l, Target *target, Core *value)
{
    Finally *finally = l->function->finally;
    if (finally != target->finally) {
        int i = 0;
        while (i < finally->detours.count && finally->detours.items[i].destination != target)
            i++;
        if (i == finally->detours.count)
            PUSH(l, finally->detours, (Detour){target, vm_new_target(l)});
        target = &finally->detours.items[i].way_out;
    }
    target->used = true;
    Core *exit = CORE(l, CORE_EXIT, value);
    exit->label = target->label;
    return exit;
}

// Afterwards a variable surely has a value only if both branches gave it one.
static Core *lower_branches(Lowering *l, Core *condition, Syntax *yes, Syntax *no)
{
    int mark = l->assigned.count;
    Core *then = vm_lower_expression(l, yes);
    int count = l->assigned.count - mark;
    Variable **first =
        count ? arena_copy(&l->scratch, l->assigned.items + mark, count * sizeof *first) : NULL;
    vm_forget_assignments(l, mark);
    Core *otherwise = vm_lower_expression(l, no);
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (first[i]->assigned)
            first[kept++] = first[i];
    vm_forget_assignments(l, mark);
    for (int i = 0; i < kept; i++) {
        first[i]->assigned = true;
        PUSH(l, l->assigned, first[i]);
    }
    return CORE(l, CORE_IF, condition, then, otherwise);
}

static Core *lower_conditional(Lowering *l, Syntax *syntax)
{
    Syntax **parts = syntax->children;
    Core *condition = vm_lower_expression(l, parts[0]);
    // A template asks with @isdefined whether it is inside another, and the dead branch is invalid.
    if (syntax->kind == SYNTAX_IF && parts[0]->kind == SYNTAX_MACRO_CALL && parts[0]->context &&
        condition->kind == CORE_LITERAL)
        return vm_lower_expression(l, parts[condition->literal.bits ? 1 : 2]);
    if (syntax->kind == SYNTAX_IF)
        return lower_branches(l, condition, parts[1], parts[2]);
    bool is_or = syntax->kind == SYNTAX_OR;
    Syntax *decided =
        vm_syntax_literal(&l->syntax, syntax, (CoreLiteral){CORE_BOOL, {is_or}, NULL});
    return lower_branches(l, condition, is_or ? decided : parts[1], is_or ? parts[1] : decided);
}

static Loop *open_loop(Lowering *l)
{
    Loop *loop = ARENA_NEW(&l->scratch, Loop, 1);
    *loop =
        (Loop){.outer = l->function->loop, .after = vm_new_target(l), .mark = l->assigned.count};
    loop->next = vm_new_target(l);
    return l->function->loop = loop;
}

static void close_loop(Lowering *l, Loop *loop)
{
    loop->closed = true;
    l->function->loop = loop->outer;
    vm_forget_assignments(l, loop->mark);
}

static Core *lower_loop_body(Lowering *l, Syntax *body)
{
    vm_declare_assigned(l, body);
    Core *core = vm_lower_expression(l, body);
    return vm_label(l, &l->function->loop->next, core);
}

static void refuse_early_continue(Lowering *l, const Loop *loop)
{
    if (loop->next.used)
        vm_refuse_construct(l, l->at, "`continue` in a loop's heading", "move it into the body");
}

static Core *lower_while(Lowering *l, Syntax *syntax)
{
    Loop *loop = open_loop(l);
    Core *condition = vm_lower_expression(l, syntax->children[0]);
    refuse_early_continue(l, loop);
    Scope scope;
    vm_open_scope(l, &scope, true);
    Core *body = vm_close_scope(l, lower_loop_body(l, syntax->children[1]));
    Core *step = CORE(l, CORE_IF, condition, body, leave(l, &loop->after, vm_core_nothing(l)));
    close_loop(l, loop);
    return vm_label(l, &loop->after, CORE(l, CORE_LOOP, step));
}

static bool assigns(const Syntax *syntax, const char *name)
{
    for (int i = 0; i < syntax->count; i++)
        if (assigns(syntax->children[i], name))
            return true;
    return (syntax->kind == SYNTAX_ASSIGN || syntax->kind == SYNTAX_UPDATE) &&
           syntax->children[0]->kind != SYNTAX_INDEX &&
           vm_syntax_mentions(syntax->children[0], name);
}

// In `for i in a, j in b`, an assignment to `i` lasts only until the next `j`.
static void copy_outer_variables(Lowering *l, const Syntax *pattern, const Syntax *body,
                                 CoreList *steps)
{
    for (int i = 0; pattern->kind == SYNTAX_TUPLE && i < pattern->count; i++)
        copy_outer_variables(l, pattern->children[i], body, steps);
    Variable *outer = pattern->kind == SYNTAX_NAME ? vm_find_local(l, pattern) : NULL;
    if (outer && !(pattern->flags & SYNTAX_OUTER) && assigns(body, pattern->name)) {
        Core *value = vm_read_variable(l, outer);
        PUSH(l, *steps, vm_write_variable(l, vm_declare(l, pattern), value));
    }
}

// In `for i in a, j in b`, `break` leaves both loops, and `continue` goes on with the inner one.
static Core *lower_for(Lowering *l, Syntax *syntax, int level)
{
    Syntax *iteration = syntax->children[0], *target = iteration->children[level]->children[0];
    if (level > VM_SYNTAX_DEEPEST)
        return FAIL(l, target, "this loop has more than %d variables", VM_SYNTAX_DEEPEST);
    Core *items = vm_lower_expression(l, iteration->children[level]->children[1]);
    Loop *loop = open_loop(l);
    if (level)
        loop->after = loop->outer->after;

    Scope scope;
    vm_open_scope(l, &scope, true);
    bool plain = target->kind == SYNTAX_NAME && !(target->flags & SYNTAX_OUTER);
    Variable *element = vm_declare_parameter(l, plain ? target : NULL);
    CoreList steps = {0};
    if (!plain) {
        vm_declare_pattern(l, target);
        PUSH(l, steps, vm_assign(l, target, vm_read_variable(l, element), false));
    }
    for (int i = 0; level + 1 == iteration->count && i < level; i++)
        copy_outer_variables(l, iteration->children[i]->children[0], syntax->children[1], &steps);
    Core *body = level + 1 < iteration->count ? lower_for(l, syntax, level + 1)
                                              : lower_loop_body(l, syntax->children[1]);
    if (level + 1 < iteration->count)
        refuse_early_continue(l, loop);
    Core *core = CORE(l, CORE_FOR, items, vm_close_scope(l, vm_core_sequence(l, steps, body)));
    core->variable = element->index;
    close_loop(l, loop);

    // The block ends the element's life with the loop.
    core = CORE(l, CORE_BLOCK, core);
    core->fresh_count = 1;
    core->fresh = arena_copy(l->result, &element->index, sizeof(int));
    if (level)
        loop->outer->after = loop->after;
    return level ? core : vm_label(l, &loop->after, core);
}

// Each binding has a scope of its own, so its right side sees the earlier ones but not itself.
static Core *lower_let(Lowering *l, Syntax *let, int position)
{
    const Syntax *bindings = let->children[0];
    if (position == bindings->count)
        return vm_lower_in_scope(l, let->children[1], false);
    Syntax *binding = bindings->children[position];
    if (position > VM_SYNTAX_DEEPEST)
        return FAIL(l, binding, "this `let` has more than %d bindings", VM_SYNTAX_DEEPEST);
    CoreList steps = {0};
    Core *value =
        binding->kind == SYNTAX_ASSIGN ? vm_lower_expression(l, binding->children[1]) : NULL;
    Scope scope;
    vm_open_scope(l, &scope, false);
    vm_declare_pattern(l, binding);
    if (value)
        PUSH(l, steps, vm_assign(l, binding->children[0], value, false));
    else if (binding->kind == SYNTAX_FUNCTION)
        PUSH(l, steps, vm_lower_expression(l, binding));
    else if (binding->kind != SYNTAX_NAME && binding->kind != SYNTAX_DECLARE)
        vm_syntax_fail(&l->syntax, binding, "syntax error: `let` takes names and assignments");
    Core *body = lower_let(l, let, position + 1);
    return vm_close_scope(l, vm_core_sequence(l, steps, body));
}

static Core *lower_uncertain_scope(Lowering *l, Syntax *body)
{
    int mark = l->assigned.count;
    Core *core = body->flags & SYNTAX_UNSCOPED ? vm_lower_expression(l, body)
                                               : vm_lower_in_scope(l, body, true);
    vm_forget_assignments(l, mark);
    return core;
}

static Core *make_try(Lowering *l, Core *body, const Variable *error, Core *handler)
{
    Core *core = CORE(l, CORE_TRY, body, handler);
    core->variable = error->index;
    return core;
}

static Core *lower_catch(Lowering *l, Syntax *syntax)
{
    Syntax **parts = syntax->children;
    Core *body = lower_uncertain_scope(l, parts[0]);
    if (parts[2]->kind == SYNTAX_ABSENT)
        return body;

    Variable *error = vm_declare(l, vm_hidden_name(l)), *outer = l->function->caught;
    l->function->caught = error;
    int mark = l->assigned.count;
    Scope scope;
    vm_open_scope(l, &scope, true);
    CoreList steps = {0};
    if (parts[1]->kind != SYNTAX_ABSENT) {
        if (!vm_find_local(l, parts[1]))
            vm_declare_pattern(l, parts[1]);
        PUSH(l, steps, vm_assign(l, parts[1], vm_read_variable(l, error), false));
    }
    vm_declare_assigned(l, parts[2]);
    Core *handler = vm_close_scope(l, vm_core_sequence(l, steps, vm_lower_expression(l, parts[2])));
    vm_forget_assignments(l, mark);
    l->function->caught = outer;
    if (parts[3]->kind == SYNTAX_ABSENT)
        return make_try(l, body, error, handler);

    Target done = vm_new_target(l);
    Core *attempt = make_try(l, body, error, leave(l, &done, handler));
    return vm_label(l, &done, CORE(l, CORE_BLOCK, attempt, lower_uncertain_scope(l, parts[3])));
}

static Core *lower_try(Lowering *l, Syntax *syntax)
{
    if (syntax->children[4]->kind == SYNTAX_ABSENT)
        return lower_catch(l, syntax);
    Target done = vm_new_target(l);
    Finally finally = {0};
    l->function->finally = &finally;
    Core *body = lower_catch(l, syntax);
    l->function->finally = done.finally;
    Core *cleanup = lower_uncertain_scope(l, syntax->children[4]);

    Variable *error = vm_declare(l, vm_hidden_name(l));
    Core *rethrow = CALL(l, "_rethrow", vm_read_variable(l, error));
    Core *core = make_try(l, body, error, CORE(l, CORE_BLOCK, cleanup, rethrow));
    for (int i = -1; i < finally.detours.count; i++) {
        Detour *detour = i < 0 ? NULL : &finally.detours.items[i];
        CoreList steps = {0};
        Core *value = vm_temporary(l, &steps, detour ? vm_label(l, &detour->way_out, core) : core);
        PUSH(l, steps, cleanup);
        if (finally.detours.count)
            value = leave(l, detour ? detour->destination : &done, value);
        core = vm_core_sequence(l, steps, value);
    }
    return vm_label(l, &done, core);
}

Core *vm_lower_control(Lowering *l, Syntax *syntax)
{
    Loop *loop = l->function->loop;
    switch (syntax->kind) {
    case SYNTAX_WHILE:
        return lower_while(l, syntax);
    case SYNTAX_FOR:
        return lower_for(l, syntax, 0);
    case SYNTAX_LET:
        return lower_let(l, syntax, 0);
    case SYNTAX_TRY:
        return lower_try(l, syntax);
    case SYNTAX_RETURN:
        if (l->function->scope.barrier)
            return FAIL(l, syntax, "`return` cannot be used %s", l->function->scope.barrier);
        return leave(l, &l->function->result, vm_lower_expression(l, syntax->children[0]));
    case SYNTAX_BREAK:
    case SYNTAX_CONTINUE:
        if (!loop)
            return FAIL(l, syntax, "`%s` is outside a loop", syntax->name);
        return leave(l, syntax->kind == SYNTAX_BREAK ? &loop->after : &loop->next,
                     vm_core_nothing(l));
    default:
        return lower_conditional(l, syntax);
    }
}
