// Decides how to make a call. From cheapest to dearest: a builtin or a method is built in place;
// specialised code is called directly; a union is split into cases; the method is found at run
// time.
#include "vm/specialize/builder.h"

enum {
    LARGEST_INLINED_TREE = 160, // In core nodes, before anything is folded.
    LARGEST_INLINED_COST = 36,
    LARGEST_COST_RUN_ONCE = 6,
    COLD_PATH_COST = 12,
    MOST_NESTED_INLINES = 2000, // Code that folds away still takes time to walk.
    MOST_FOLDED_CALLS = 20000,  // Folding inlines everything, and may never get to a constant.
    DEEPEST_INLINING = 80,
    DEEPEST_UNROLLING = 34, // Of one method within itself.
    MOST_CASES = 8,
};

void depend_on(Builder *builder, VmDependents *dependents)
{
    VmCode *code = builder->code->transient ? builder->vm->folded : builder->code;
    for (int i = dependents->count - 1; i >= 0 && i >= dependents->count - 4; i--)
        if (dependents->items[i] == code)
            return;
    LIST_PUSH(&builder->vm->arena, *dependents, code);
}

VmMatch *call_match(Builder *builder, VmType *signature, bool with_keywords)
{
    VmType *cursor = NULL;
    for (VmMethodTable *table;
         (table = vm_next_table(builder->vm, signature->parameters[0], &cursor));)
        depend_on(builder, &table->dependents);
    return vm_find_method(builder->vm, signature, with_keywords);
}

static Value *no_method(Builder *builder, Site site)
{
    Value *fields[] = {site.arguments[0], value_tuple(builder, site.arguments + 1, site.count - 1),
                       site.keywords ? site.keywords : value_named_tuple(builder, NULL, NULL, 0)};
    return build_error(builder, "MethodError", fields, 3);
}

static const VmBuiltin *builtin_of(const Value *callee)
{
    return callee->type->is_exact ? callee->type->family->builtin : NULL;
}

// A symbol, or a builtin's scalar, that is constant here stays so in the adapter.
Value *call_dynamically(Builder *builder, Site site)
{
    VmRuntime *vm = builder->vm;
    int skipped = site.keywords ? 2 : 0, count = skipped + site.count;
    Value **arguments = ARENA_NEW(builder->arena, Value *, count);
    memcpy(arguments + skipped, site.arguments, sizeof(Value *) * site.count);
    if (site.keywords) {
        arguments[0] = evaluate_library_name(builder, "_with_keywords");
        arguments[1] = site.keywords;
    }
    VmType **declared = ARENA_NEW(builder->arena, VmType *, count);
    Registers registers = {0};
    for (int i = 0; i < count; i++) {
        Value *argument = arguments[i];
        if (value_is_constant(builder, argument) &&
            (argument->type == vm->types.symbol ||
             (argument->form == FORM_SCALAR && builtin_of(site.arguments[0])))) {
            VmSlot bits = value_bits(builder, argument), box[2] = {{.p = argument->type}};
            vm_store_scalar(argument->type->family->scalar, &box[1], bits);
            declared[i] = vm_value_type(vm, argument->form == FORM_SCALAR ? &box[1] : bits.p);
            continue;
        }
        declared[i] = argument->type->is_exact ? argument->type : vm->types.any;
        value_flatten(builder, argument, declared[i], &registers);
    }
    IrInstruction call = {VM_CALL_DYNAMIC,
                          .k.p = vm_new_dynamic_call(vm, vm_tuple_type(vm, declared, count),
                                                     builder->code->transient)};
    builder->dynamic_calls++;
    if (vm->optimizer)
        vm->optimizer->gather_feedback(builder, site, call.k.p);
    return build_outgoing(builder, call, registers, vm->types.any, true);
}

static int case_count(const Builder *builder, const Value *value)
{
    const VmType *type = value->type;
    if (type->kind != VM_TYPE_UNION || type->is_guess)
        return 1;
    for (int i = 0; i < type->count; i++)
        if (!type->parameters[i]->is_exact &&
            !vm_is_fixed_tuple(builder->vm, type->parameters[i]) && type->count > 2)
            return 1;
    return type->count;
}

static Value *call_case(Builder *builder, Value *member, void *data)
{
    const Site *site = data;
    Value **arguments = arena_copy(builder->arena, site->arguments, sizeof(Value *) * site->count);
    arguments[site->split] = member;
    return call_value(builder, arguments, site->count, site->keywords);
}

static Value *split_or_call_dynamically(Builder *builder, Site site)
{
    int cases = 1;
    for (int i = site.count - 1; i >= 0 && cases <= MOST_CASES; i--)
        if (case_count(builder, site.arguments[i]) > 1) {
            cases *= case_count(builder, site.arguments[i]);
            site.split = i;
        }
    const VmOptimizer *optimizer = builder->vm->optimizer;
    if (cases == 1 || cases > MOST_CASES)
        return (optimizer ? optimizer->call : call_dynamically)(builder, site);
    Value *value = site.arguments[site.split];
    return value_split(builder, value, value->type, NULL, call_case, &site);
}

static Site site_of(Call call)
{
    return (Site){.arguments = call.arguments - 1, .count = call.count + 1};
}

Value *call_later(Builder *builder, Call call)
{
    return split_or_call_dynamically(builder, site_of(call));
}

Value *call_mismatch(Builder *builder, Call call)
{
    return no_method(builder, site_of(call));
}

// Turns a value into the type that stands for it, on which a dynamic call can be keyed.
static bool lift(VmThread *thread, VmSlot *slots)
{
    VmRuntime *vm = thread->vm;
    if (!vm_can_be_parameter(vm, slots[0].p))
        return vm_raise_message(thread, "ArgumentError",
                                "a %s cannot be a type's parameter or a field's name",
                                vm_type_of(slots[0].p)->family->name);
    vm_lock_compiler(thread);
    slots[0].p = vm_value_type(vm, slots[0].p);
    vm_unlock_compiler(thread);
    return true;
}

Value *call_with_constant(Builder *builder, Call call, int index)
{
    Site site = site_of(call);
    site.arguments = arena_copy(builder->arena, site.arguments, sizeof(Value *) * site.count);
    for (int i = 0; i < call.count; i++)
        if (i == index || (index < 0 && !value_is_constant(builder, call.arguments[i]))) {
            Value *boxed = value_boxed(builder, call.arguments[i]);
            site.arguments[i + 1] =
                build_native(builder, lift, NULL, builder->vm->types.any, &boxed, 1);
        }
    return call_dynamically(builder, site);
}

static Value *call_builtin(Builder *builder, const VmBuiltin *builtin, Site site)
{
    Call call = {builtin, site.arguments + 1, site.count - 1};
    if (call.count < builtin->fewest || call.count > builtin->most || site.keywords)
        return no_method(builder, site);
    for (int i = 0; i < call.count; i++)
        if (builtin->exact >> (i < 31 ? i : 31) & 1 && !call.arguments[i]->type->is_exact)
            return call_later(builder, call);
    for (int i = 0; i < call.count && builtin->exact == ALIKE_SCALARS; i++)
        if (call.arguments[i]->form != FORM_SCALAR ||
            call.arguments[i]->type != call.arguments[0]->type)
            return call_mismatch(builder, call);
    for (int i = 0; builtin->types >> i; i++)
        if (builtin->types >> i & 1 && !value_as_type(builder, call.arguments[i]))
            return value_check(builder, call.arguments[i], builder->vm->types.data_type,
                               builtin->name);
    return builtin->build(builder, call);
}

bool runs_once(const Builder *builder)
{
    bool is_statement = builder->code->signature && builder->code->signature->count == 0;
    return is_statement && !builder->preheader && !builder->wants_guesses;
}

// Stops counting once the tree is too large.
static int count_nodes(const Core *core, int so_far)
{
    so_far++;
    for (int i = 0; i < core->count && so_far <= LARGEST_INLINED_TREE; i++)
        so_far = count_nodes(core->children[i], so_far);
    return so_far;
}

// The method being specialised may be inlined into itself once, which halves its calls.
static bool may_inline(Builder *builder, VmMethod *method, const VmType *signature)
{
    const CoreLambda *lambda = method->lambda;
    int depth = 0, unrolled = 0;
    for (const Frame *frame = builder->frame; frame; frame = frame->caller, depth++) {
        unrolled += frame->lambda == lambda;
        if (frame->lambda == lambda && frame->signature == signature &&
            (depth > 0 || frame->caller) && !builder->is_folding)
            return false;
    }
    if (depth > DEEPEST_INLINING || unrolled > DEEPEST_UNROLLING ||
        (builder->is_folding && builder->inlined > MOST_FOLDED_CALLS) ||
        vm_c_stack_is_low(builder->vm->compiling_thread))
        return false;
    if (builder->is_folding || lambda->inlining != CORE_INLINE_IF_SMALL)
        return lambda->inlining != CORE_INLINE_NEVER;
    if (!method->tree_size)
        method->tree_size = count_nodes(lambda->body, 0);
    return (lambda->in_library || !builder->vm->options.unoptimized) &&
           method->tree_size <= LARGEST_INLINED_TREE;
}

static bool try_to_inline(Builder *builder, VmMatch *match, VmType *signature, Site site,
                          Value **result)
{
    const CoreLambda *lambda = match->method->lambda;
    bool has_constants = false;
    for (int i = 1; i < site.count; i++)
        has_constants |=
            !site.arguments[i]->type->instance && value_is_constant(builder, site.arguments[i]);
    int *known_cost = &match->inlined_cost[has_constants];
    int budget =
        runs_once(builder) && signature->is_exact ? LARGEST_COST_RUN_ONCE : LARGEST_INLINED_COST;
    bool is_forced = lambda->inlining == CORE_INLINE_ALWAYS || builder->is_folding;
    if ((*known_cost > budget && !is_forced) || !may_inline(builder, match->method, signature))
        return false;
    Checkpoint checkpoint = build_checkpoint(builder);
    int inlined = builder->inlined++, hopeless_cost = builder->hopeless_cost;
    // A path that ends in an error gives its cost back, so there is some slack.
    if (!is_forced)
        builder->hopeless_cost = builder->cost + budget + COLD_PATH_COST;
    *result = evaluate_lambda(builder, lambda, signature, match->statics, site.arguments,
                              site.count, site.keywords);
    builder->hopeless_cost = hopeless_cost;
    const VmOptimizer *optimizer = builder->vm->optimizer;
    if (optimizer && !signature->is_exact &&
        optimizer->prefers_dispatch(builder, checkpoint, site, *result)) {
        build_rollback(builder, checkpoint);
        return false;
    }
    if (is_forced)
        return true;
    int cost = builder->cost - checkpoint.cost;
    bool fits = cost <= budget && !builder->is_abandoned;
    if (!fits && !builder->inlines_only)
        *known_cost = cost > budget ? cost : budget + 1;
    if (builder->inlined - inlined > MOST_NESTED_INLINES)
        *known_cost = INT32_MAX;
    builder->is_abandoned = false;
    if (!fits)
        build_rollback(builder, checkpoint);
    return fits;
}

static Value *call_code(Builder *builder, VmCode *code, Site site)
{
    Registers registers = {0};
    for (int i = 0; i < site.count; i++)
        value_flatten(builder, site.arguments[i], site.arguments[i]->type, &registers);
    if (site.keywords)
        value_flatten(builder, site.keywords, site.keywords->type, &registers);
    depend_on(builder, &code->callers);
    return build_outgoing(builder, (IrInstruction){VM_CALL, .k.p = code}, registers, code->result,
                          false);
}

Value *call_value(Builder *builder, Value **arguments, int count, Value *keywords)
{
    Site site = {arguments, count, keywords, 0};
    if (builder->is_abandoned)
        return NULL;
    if (builtin_of(arguments[0]))
        return call_builtin(builder, builtin_of(arguments[0]), site);
    if (!arguments[0]->type->is_exact)
        return split_or_call_dynamically(builder, site);
    if (builder->has_new_methods && builder->frame && !builder->frame->caller)
        return call_dynamically(builder, site);
    VmType *signature = value_tuple_type(builder, arguments, count);
    VmMatch *match = call_match(builder, signature, keywords != NULL);
    if (match->outcome == VM_MATCH_NONE || match->outcome == VM_MATCH_AMBIGUOUS)
        return no_method(builder, site);
    Value *result;
    const VmOptimizer *optimizer = builder->vm->optimizer;
    if (optimizer && optimizer->prefers_guessing(builder, site))
        return optimizer->call(builder, site);
    if (match->outcome == VM_MATCH_ONE && try_to_inline(builder, match, signature, site, &result))
        return result;
    if (!signature->is_exact)
        return split_or_call_dynamically(builder, site);
    if (builder->inlines_only)
        return call_dynamically(builder, site);
    VmCode *code = specialize_method(builder, match, signature, keywords ? keywords->type : NULL);
    return code ? call_code(builder, code, site) : call_dynamically(builder, site);
}

Value *call_library(Builder *builder, const char *name, Value **arguments, int count)
{
    Value **all = ARENA_NEW(builder->arena, Value *, count + 1);
    for (int i = 0; i < count; i++)
        all[i + 1] = arguments[i];
    all[0] = evaluate_library_name(builder, name);
    return call_value(builder, all, count + 1, NULL);
}
