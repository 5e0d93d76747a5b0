// Merges what is known on several paths.
//
// A path's last block stays open until its join closes. Only then are the merged types known, and
// with them the moves and conversions that each path must end with.
#include "vm/specialize/builder.h"

#include <string.h>

enum { MOST_WIDENINGS = 8 };

Join join_open(Builder *builder, Frame *frame)
{
    return (Join){.frame = frame, .handler = builder->handler, .preheader = builder->preheader};
}

static size_t locals_size(const Frame *frame)
{
    return sizeof(Local) * (frame->lambda->variable_count + 1);
}

Local *locals_copy(Builder *builder, Frame *frame)
{
    if (frame->copies_in_use == frame->copies.count)
        LIST_PUSH(builder->arena, frame->copies, arena_take(builder->arena, locals_size(frame)));
    return memcpy(frame->copies.items[frame->copies_in_use++], frame->locals, locals_size(frame));
}

LocalsMark locals_mark(const Frame *frame)
{
    LocalsMark mark = {frame->locals, frame->copies_in_use, 0};
    for (const Scope *scope = frame->scopes; scope; scope = scope->outer)
        mark.exits += scope->join && scope->join->frame ? scope->join->edges.count : 0;
    return mark;
}

// Only a path that has left the statement for an open label can still hold one of its copies.
void locals_release(Frame *frame, LocalsMark mark)
{
    if (frame->copies_in_use == mark.copies || locals_mark(frame).exits != mark.exits)
        return;
    frame->locals = memmove(mark.locals, frame->locals, locals_size(frame));
    frame->copies_in_use = mark.copies;
}

// The edge takes over the path's variables. So a path that forks copies them for one side.
void join_add(Builder *builder, Join *join, Value *value)
{
    if (value)
        LIST_PUSH(builder->arena, join->edges,
                  (struct Edge){builder->block, value, join->frame ? join->frame->locals : NULL});
}

static void move(Builder *builder, IrRegister to, IrRegister from)
{
    build(builder, (IrInstruction){VM_MOVE, .result = to, .operands = {from}});
}

static Value *merge_as(Builder *builder, Join *join, Value **values, VmType *type, bool boxed)
{
    Registers targets = {0};
    Value *merged = value_fresh(builder, type, boxed, &targets);
    for (int i = 0; targets.count && i < join->edges.count; i++) {
        build_enter(builder, join->edges.items[i].block);
        Registers sources = {0};
        value_flatten(builder, values[i], boxed ? builder->vm->types.any : type, &sources);
        for (int j = 0; j < targets.count; j++)
            move(builder, targets.items[j], sources.items[j]);
        join->edges.items[i].block = builder->block;
    }
    return merged;
}

static Value *original_of(Value *value)
{
    return value && value->original ? value->original : value;
}

static bool is_same(const Builder *builder, const Value *a, const Value *b)
{
    if (a == b || !a || !b || a->type != b->type)
        return a == b;
    if (a->type->instance)
        return true;
    return a->form == b->form && a->form <= FORM_BOXED &&
           ir_are_equal(&builder->ir, a->reg, b->reg);
}

static VmType *merge_types(Builder *builder, VmType *a, VmType *b)
{
    const VmOptimizer *optimizer = builder->vm->optimizer;
    return optimizer ? optimizer->merge_types(builder, a, b) : vm_merge_types(builder->vm, a, b);
}

// `values` has one for each edge. NULL stands for a variable that has none there.
static Value *merge(Builder *builder, Join *join, Value **values)
{
    VmRuntime *vm = builder->vm;
    bool all_same = true, one_original = true, all_boxed = true;
    for (int i = 1; i < join->edges.count; i++) {
        all_same &= is_same(builder, values[0], values[i]);
        one_original &= original_of(values[0]) == original_of(values[i]);
    }
    if (all_same)
        return values[0];
    if (one_original)
        return original_of(values[0]);
    VmType *type = vm->types.bottom;
    for (int i = 0; i < join->edges.count; i++)
        if (values[i]) {
            type = merge_types(builder, type, values[i]->type);
            all_boxed &= values[i]->form == FORM_BOXED;
        }
    return merge_as(builder, join, values, type, all_boxed);
}

// If the paths narrowed one value in different ways, gives what it is known to be on all of them.
static VmType *narrowed_type(Builder *builder, const Join *join, Value **values,
                             const Value *merged)
{
    if (!merged || merged == values[0] || merged != original_of(values[0]))
        return NULL;
    VmType *types[join->edges.count];
    for (int i = 0; i < join->edges.count; i++)
        types[i] = values[i]->type;
    return vm_union_type(builder->vm, types, join->edges.count);
}

static Local merge_local(Builder *builder, Join *join, int variable, Value **values,
                         VmType **narrowed)
{
    bool always_defined = true;
    for (int i = 0; i < join->edges.count; i++) {
        Local local = join->edges.items[i].locals[variable];
        values[i] = local.value;
        always_defined &= local.value && !local.defined;
    }
    Local merged = {merge(builder, join, values), NULL};
    *narrowed = narrowed_type(builder, join, values, merged.value);
    if (!merged.value || always_defined)
        return merged;
    for (int i = 0; i < join->edges.count; i++) {
        Local local = join->edges.items[i].locals[variable];
        values[i] = local.defined ? local.defined : value_of_bool(builder, local.value != NULL);
    }
    merged.defined = merge(builder, join, values);
    return merged;
}

static bool differs(const Join *join, int variable)
{
    const struct Edge *edges = join->edges.items;
    for (int i = 1; i < join->edges.count; i++)
        if (memcmp(&edges[i].locals[variable], &edges[0].locals[variable], sizeof(Local)) != 0)
            return true;
    return false;
}

Value *join_close(Builder *builder, Join *join)
{
    int count = join->edges.count,
        variables = join->frame ? join->frame->lambda->variable_count + 1 : 0;
    if (count == 0)
        return NULL;
    struct Edge *edges = join->edges.items;
    if (join->frame)
        join->frame->locals = edges[0].locals;
    if (count == 1 && !join->type && edges[0].block->handler == join->handler &&
        edges[0].block->preheader == join->preheader) {
        build_enter(builder, edges[0].block);
        return join->is_unused ? value_of_nothing(builder) : edges[0].value;
    }
    Value **values = ARENA_NEW(builder->arena, Value *, count);
    LIST_OF(struct Narrowed {
        Local *local;
        VmType *type;
    })
    narrowed = {0};
    for (int variable = 0; variable < variables; variable++) {
        Local *local = &join->frame->locals[variable];
        VmType *type = NULL;
        if (differs(join, variable))
            *local = merge_local(builder, join, variable, values, &type);
        if (type && !local->defined)
            LIST_PUSH(builder->arena, narrowed, (struct Narrowed){local, type});
    }
    for (int i = 0; i < count; i++)
        values[i] = join->is_unused ? value_of_nothing(builder) : edges[i].value;
    Value *result = join->type ? merge_as(builder, join, values, join->type, false)
                               : merge(builder, join, values);
    VmType *result_type = narrowed_type(builder, join, values, result);

    builder->handler = join->handler;
    builder->preheader = join->preheader;
    IrBlock *target = build_block(builder);
    for (int i = 0; i < count; i++) {
        build_enter(builder, edges[i].block);
        build_jump(builder, target);
    }
    build_enter(builder, target);
    for (int i = 0; i < narrowed.count; i++) {
        Local *local = narrowed.items[i].local;
        local->value = value_assume(builder, local->value, narrowed.items[i].type);
    }
    return result_type ? value_assume(builder, result, result_type) : result;
}

static void find_assigned(const Core *core, bool *assigned)
{
    if (core->kind == CORE_SET_LOCAL || core->kind == CORE_FOR || core->kind == CORE_TRY)
        assigned[core->variable] = true;
    for (int i = 0; i < core->count; i++)
        find_assigned(core->children[i], assigned);
    for (int i = 0; core->kind == CORE_BLOCK && i < core->fresh_count; i++)
        assigned[core->fresh[i]] = false;
}

Carried carried_by(Builder *builder, const Core *core, bool with_state)
{
    const Frame *frame = builder->frame;
    int count = frame->lambda->variable_count;
    bool *assigned = ARENA_NEW(builder->arena, bool, count + 1);
    find_assigned(core, assigned);
    assigned[count] = with_state;
    LIST_OF(struct CarriedVariable) list = {0};
    for (int variable = 0; variable <= count; variable++) {
        Local local = frame->locals[variable];
        if (assigned[variable])
            LIST_PUSH(builder->arena, list,
                      (struct CarriedVariable){.variable = variable,
                                               .type = local.value ? local.value->type
                                                                   : builder->vm->types.bottom,
                                               .may_be_undefined = !local.value || local.defined});
    }
    return (Carried){list.count, list.items, false};
}

void carried_open(Builder *builder, Carried *carried)
{
    carried->is_too_narrow = false;
    for (int i = 0; i < carried->count; i++) {
        struct CarriedVariable *each = &carried->variables[i];
        Registers unused = {0};
        each->home = (Local){0};
        if (vm_is_bottom(each->type))
            continue;
        each->home.value = value_fresh(builder, each->type, false, &unused);
        if (each->may_be_undefined)
            each->home.defined = value_fresh(builder, builder->vm->types.boolean, false, &unused);
    }
    carried_store(builder, carried, -1);
}

static bool fits(Builder *builder, struct CarriedVariable *carried, Local local)
{
    bool may_be_undefined = !local.value || local.defined;
    if ((carried->may_be_undefined || !may_be_undefined) &&
        (!local.value || vm_subtype(builder->vm, local.value->type, carried->type)))
        return true;
    carried->may_be_undefined |= may_be_undefined;
    if (local.value)
        carried->type = ++carried->widenings > MOST_WIDENINGS
                            ? builder->vm->types.any
                            : merge_types(builder, carried->type, local.value->type);
    return false;
}

// A variable may be given another's old value, so all are read before any is written.
void carried_store(Builder *builder, Carried *carried, int only)
{
    Registers sources = {0}, targets = {0};
    for (int i = 0; i < carried->count; i++) {
        struct CarriedVariable *each = &carried->variables[i];
        if (only >= 0 && each->variable != only)
            continue;
        Local local = builder->frame->locals[each->variable];
        carried->is_too_narrow |= !fits(builder, each, local);
        if (carried->is_too_narrow || !each->home.value)
            continue;
        value_flatten(builder, local.value, each->type, &sources);
        value_flatten(builder, each->home.value, each->type, &targets);
        if (each->home.defined) {
            LIST_PUSH(builder->arena, sources,
                      local.defined ? local.defined->reg
                                    : build_word(builder, local.value != NULL));
            LIST_PUSH(builder->arena, targets, each->home.defined->reg);
        }
    }
    for (int i = 0; i < sources.count; i++) {
        IrRegister source = sources.items[i];
        for (int j = 0; j < i && source == sources.items[i]; j++)
            if (targets.items[j] == source)
                sources.items[i] = build_result(builder, builder->ir.registers.items[source].scalar,
                                                (IrInstruction){VM_MOVE, .operands = {source}});
    }
    for (int i = 0; i < sources.count; i++)
        if (targets.items[i] != sources.items[i])
            move(builder, targets.items[i], sources.items[i]);
}

void carried_read(Builder *builder, const Carried *carried)
{
    for (int i = 0; i < carried->count; i++)
        builder->frame->locals[carried->variables[i].variable] = carried->variables[i].home;
}
