// Speeds up calls on values whose types inference cannot know, by guessing them.
//
// A guess comes from the types that the call has met, from a global's present value, from the other
// operand of an operator, or from the program's own methods. The code tests it, and makes the
// dynamic call if it is wrong, so a guess never changes an answer. The result has a guessed type:
// Any, but with registers for the likely case. So `a * b + c` boxes nothing in between.
#include "vm/optimize/optimize.h"

#include <string.h>

enum { MOST_GUESSED_METHODS = 8, DEAREST_GUESSED_OPERATOR = 8, DEEPEST_GUESSING = 4 };

static VmType *guess_of(const Builder *builder, const Value *value)
{
    if (value->form != FORM_FIELDS || value->type->is_exact)
        return value->type->is_guess ? value->type->parameters[0] : value->likely;
    VmType *elements[value->count];
    for (int i = 0; i < value->count; i++) {
        const Value *part = value->parts[i];
        if (!(elements[i] = part->type->is_exact ? part->type : guess_of(builder, part)))
            return NULL;
    }
    return vm_tuple_type(builder->vm, elements, value->count);
}

static bool guess_is_worthwhile(const Builder *builder)
{
    return !builder->is_folding && builder->guesses < DEEPEST_GUESSING && !runs_once(builder);
}

static bool guess_covers(const Builder *builder, Site site)
{
    for (int i = 1; i < site.count; i++)
        if (!site.arguments[i]->type->is_exact && !guess_of(builder, site.arguments[i]))
            return false;
    return true;
}

// A generic method asks what its argument is, and paths that answer alike are joined with a box.
bool guess_would_be_boxed(const Builder *builder, Site site)
{
    bool has_struct = false;
    for (int i = 1; i < site.count; i++) {
        const Value *value = site.arguments[i];
        has_struct |= (value->type->is_guess ? value->parts[0] : value)->form == FORM_FIELDS &&
                      !value->type->is_exact;
    }
    return has_struct && guess_covers(builder, site) && guess_is_worthwhile(builder);
}

// Goes on where `value` has the type `guess`, and adds the other path to `wrong`.
static Value *guess_test(Builder *builder, Value *value, VmType *guess, Join *wrong)
{
    if (value->type->is_exact)
        return value;
    if (value->form == FORM_FIELDS) {
        Value *elements[value->count];
        for (int i = 0; i < value->count; i++)
            if (!(elements[i] = guess_test(builder, value->parts[i], guess->parameters[i], wrong)))
                return NULL;
        return value_tuple(builder, elements, value->count);
    }
    bool has_registers = value->type->is_guess && guess == guess_of(builder, value);
    IrRegister holds = has_registers ? build_equals(builder, value->reg, guess->id)
                                     : value_test(builder, value, guess)->reg;
    IrBlock *right = build_branch_unless(builder, holds);
    join_add(builder, wrong, value_of_nothing(builder));
    build_enter(builder, right);
    return has_registers ? value->parts[0] : value_assume(builder, value, guess);
}

static void guess_mark_cold(Builder *builder, int first_block)
{
    for (int i = first_block; i < builder->ir.blocks.count; i++)
        builder->ir.blocks.items[i]->is_cold = true;
}

// Each row gives a type for each argument.
typedef LIST_OF(VmType **) Guesses;

static VmType **types_of(Builder *builder, Site site)
{
    VmType **types = ARENA_NEW(builder->arena, VmType *, site.count);
    for (int i = 0; i < site.count; i++)
        types[i] = guess_of(builder, site.arguments[i]) ? guess_of(builder, site.arguments[i])
                                                        : site.arguments[i]->type;
    return types;
}

static void guess_from_methods(Builder *builder, Site site, int unknown, Guesses *guesses)
{
    VmType *cursor = NULL;
    const VmMethodTable *table = vm_next_table(builder->vm, site.arguments[0]->type, &cursor);
    for (int i = 0; i < table->methods.count && guesses->count <= MOST_GUESSED_METHODS; i++) {
        const VmMethod *method = table->methods.items[i];
        const VmType *signature = vm_without_where(method->signature);
        VmType *type = signature->count == site.count ? signature->parameters[unknown] : NULL;
        // A method for numbers in general most likely gets an Int.
        if (type && type != builder->vm->types.any && type->kind == VM_TYPE_DATA &&
            vm_subtype(builder->vm, builder->vm->types.int64, type))
            type = builder->vm->types.int64;
        if (method->lambda->in_library || !type || !type->is_exact ||
            !vm_subtype(builder->vm, type, site.arguments[unknown]->type))
            continue;
        bool is_new = true;
        for (int j = 0; j < guesses->count; j++)
            is_new &= guesses->items[j][unknown] != type;
        if (is_new) {
            LIST_PUSH(builder->arena, *guesses, types_of(builder, site));
            guesses->items[guesses->count - 1][unknown] = type;
        }
    }
    if (guesses->count > MOST_GUESSED_METHODS)
        guesses->count = 0;
}

// A type as an argument is left to the dynamic call, since testing for one is slow.
static void guess_from_feedback(Builder *builder, Site site, Guesses *guesses)
{
    const VmFeedback *feedback = feedback_for(builder, site);
    for (int row = 0; feedback && row < feedback->count; row++) {
        const VmType *seen = feedback->signatures[row];
        bool fits = seen->count == site.count;
        for (int i = 0; fits && i < site.count; i++) {
            VmType *type = seen->parameters[i], *known = site.arguments[i]->type;
            fits = type->kind == VM_TYPE_VALUE
                       ? known->is_exact
                       : type == known ||
                             (type->is_exact && type->family != builder->vm->type_family &&
                              vm_subtype(builder->vm, type, known));
        }
        if (fits)
            LIST_PUSH(builder->arena, *guesses, seen->parameters);
    }
}

static VmType *guess_of_iterable(Builder *builder, Value *iterable)
{
    if (iterable->type->is_exact || iterable->type->kind == VM_TYPE_UNION ||
        guess_of(builder, iterable))
        return guess_of(builder, iterable);
    Value *arguments[] = {evaluate_library_name(builder, "iterate"), iterable};
    Guesses guesses = {0};
    guess_from_feedback(builder, (Site){arguments, 2}, &guesses);
    return guesses.count ? guesses.items[0][1] : NULL;
}

// What is compared with a symbol, a character or an enum's value is most likely one too.
static bool meets_its_like(const VmRuntime *vm, const VmType *callee, const VmType *operand)
{
    if (operand == vm->types.symbol || operand == vm->types.character)
        return true;
    return callee->is_exact && !operand->family->in_library &&
           (strcmp(callee->family->name, "==") == 0 || strcmp(callee->family->name, "!=") == 0);
}

// Returns whether the guess is a mere hunch, to be dropped unless the call turns out to be cheap.
static bool make_guesses(Builder *builder, Site site, Guesses *guesses)
{
    VmRuntime *vm = builder->vm;
    guess_from_feedback(builder, site, guesses);
    if (guesses->count)
        return false;
    VmType **types = types_of(builder, site), *operand = vm->types.int64;
    int unknown = 0, unknown_count = 0;
    for (int i = 0; i < site.count; i++) {
        if (!types[i]->is_exact) {
            unknown = i;
            unknown_count++;
        } else if (types[i] == vm->types.float64 ||
                   (i > 0 && meets_its_like(vm, types[0], types[i]))) {
            operand = types[i];
        }
    }
    if (unknown_count == 0)
        LIST_PUSH(builder->arena, *guesses, types);
    if (unknown_count == 0 || !site.arguments[0]->type->is_exact)
        return false;
    if (unknown_count == 1 && !types[0]->family->in_library)
        guess_from_methods(builder, site, unknown, guesses);
    if (site.count != 3 || !types[0]->family->in_library || types[0]->family->builtin)
        return false;
    for (int i = 1; i < site.count; i++) {
        if (!types[i]->is_exact && !vm_subtype(vm, operand, types[i]))
            return false;
        types[i] = types[i]->is_exact ? types[i] : operand;
    }
    LIST_PUSH(builder->arena, *guesses, types);
    return true;
}

static Value *call_as(Builder *builder, Site site, VmType **types, Join *wrong)
{
    Value **arguments = ARENA_NEW(builder->arena, Value *, site.count);
    for (int i = 0; i < site.count; i++)
        if (!(arguments[i] = guess_test(builder, site.arguments[i], types[i], wrong)))
            return NULL;
    builder->guesses++;
    Value *result = call_value(builder, arguments, site.count, site.keywords);
    builder->guesses--;
    return result;
}

// A tuple whose elements are guesses becomes one guess, which it could not without a box.
static void add_result(Builder *builder, Join *end, Value *result)
{
    VmType *guess = result && result->form == FORM_FIELDS && !result->type->is_exact
                        ? guess_of(builder, result)
                        : NULL;
    Join wrong = join_open(builder, NULL);
    join_add(builder, end, guess ? guess_test(builder, result, guess, &wrong) : result);
    if (join_close(builder, &wrong)) {
        builder->block->is_cold = true;
        join_add(builder, end, result);
    }
}

// The type of the results, if the guessed calls agree on it.
static VmType *likely_result(const Builder *builder, const Join *end)
{
    VmType *likely = NULL;
    for (int i = 0; i < end->edges.count; i++) {
        const Value *result = end->edges.items[i].value;
        VmType *type = result->type->is_exact ? result->type : guess_of(builder, result);
        if (likely && type && type != likely)
            return NULL;
        likely = type ? type : likely;
    }
    return likely;
}

Value *guess_call(Builder *builder, Site site)
{
    Guesses guesses = {0};
    bool is_hunch = guess_is_worthwhile(builder) && make_guesses(builder, site, &guesses);
    Checkpoint checkpoint = build_checkpoint(builder);
    Join end = join_open(builder, NULL);
    for (int i = 0; i < guesses.count; i++) {
        Join wrong = join_open(builder, NULL);
        builder->inlines_only += is_hunch;
        Value *result = call_as(builder, site, guesses.items[i], &wrong);
        builder->inlines_only -= is_hunch;
        if (!wrong.edges.count ||
            (is_hunch && (!result || builder->cost - checkpoint.cost > DEAREST_GUESSED_OPERATOR))) {
            build_rollback(builder, checkpoint);
            return call_dynamically(builder, site);
        }
        add_result(builder, &end, result);
        join_close(builder, &wrong);
    }
    if (!guesses.count)
        return call_dynamically(builder, site);
    VmType *likely = likely_result(builder, &end);
    bool is_unboxed = likely && likely->is_inline && !likely->instance;
    int first_cold = builder->ir.blocks.count, cost = builder->cost;
    builder->block->is_cold = true;
    join_add(builder, &end, call_dynamically(builder, site));
    guess_mark_cold(builder, first_cold);
    builder->cost = cost + 2;
    builder->guessed_calls++;
    end.type = is_unboxed ? vm_guessed_type(builder->vm, likely) : builder->vm->types.any;
    Value *result = join_close(builder, &end);
    if (result)
        result->likely = likely;
    return result;
}

// A method that was inlined for unknown types may make several dynamic calls, where one call of the
// method itself would find all the types. Nothing is lost by that if its result is unknown too.
bool guess_prefers_dispatch(const Builder *builder, Checkpoint start, Site site,
                            const Value *result)
{
    int calls = builder->dynamic_calls - start.dynamic_calls;
    if (!guess_covers(builder, site))
        calls -= builder->guessed_calls - start.guessed_calls;
    return calls > 1 && result && !builder->is_abandoned && guess_is_worthwhile(builder) &&
           (result->type == builder->vm->types.any || result->type->is_guess);
}

// A number that meets a value of unknown type keeps its registers, as a guess. Else a counter would
// be boxed in every round because of one rare assignment.
VmType *guess_merge_types(Builder *builder, VmType *a, VmType *b)
{
    VmRuntime *vm = builder->vm;
    VmType *known = a == vm->types.any ? b : b == vm->types.any ? a : NULL;
    if (known && known->is_guess)
        return known;
    if (known && (known == vm->types.int64 || known == vm->types.float64) &&
        guess_is_worthwhile(builder))
        return vm_guessed_type(vm, known);
    return vm_merge_types(vm, a, b);
}

// A loop over a value with a likely type is built twice: for that type, and for any other.
void guess_loop_over(Builder *builder, const Core *core, Value *iterable, Join *end)
{
    builder->wants_guesses++;
    VmType *guess = guess_is_worthwhile(builder) ? guess_of_iterable(builder, iterable) : NULL;
    builder->wants_guesses--;
    Join wrong = *end;
    Value *guessed = guess ? guess_test(builder, iterable, guess, &wrong) : iterable;
    if (guess)
        builder->frame->locals = locals_copy(builder, builder->frame);
    if (guessed)
        evaluate_loop_over(builder, core, guessed, end);
    if (join_close(builder, &wrong)) {
        int first_cold = builder->ir.blocks.count, guesses = builder->guesses;
        builder->guesses = INT32_MAX / 2;
        evaluate_loop_over(builder, core, iterable, end);
        builder->guesses = guesses;
        guess_mark_cold(builder, first_cold);
    }
}
