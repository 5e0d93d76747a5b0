// Calls, and the sugar that stands for them: keywords, tuples, broadcasting and generators.
#include "vm/lower/lowering.h"

// A sum or product of up to this many operands becomes calls of two arguments each.
enum { LONGEST_FOLDED = 16 };

typedef struct Keywords {
    Core *merged; // Those up to the last splat, or NULL.
    CoreList names, values;
} Keywords;

static void merge(Lowering *l, Keywords *keywords, Core *more)
{
    keywords->merged = keywords->merged ? CALL(l, "_merge", keywords->merged, more) : more;
}

static void flush_keywords(Lowering *l, Keywords *keywords)
{
    CoreList arguments = vm_prepend(l, vm_core_tuple_type(l, keywords->names), keywords->values);
    merge(l, keywords, vm_core_call(l, "_named_tuple", arguments));
    keywords->names = keywords->values = (CoreList){0};
}

static void add_keyword(Lowering *l, Keywords *keywords, Syntax *item)
{
    bool is_pair = vm_syntax_is_call(item, "=>", 2);
    if (item->kind == SYNTAX_SPLAT || is_pair) {
        if (keywords->names.count)
            flush_keywords(l, keywords);
        Syntax *pairs = is_pair ? SYNTAX(l, SYNTAX_TUPLE, item) : item->children[0];
        merge(l, keywords, CALL(l, "_keywords", vm_lower_expression(l, pairs)));
        return;
    }
    bool has_value = item->kind == SYNTAX_KEYWORD;
    Syntax *name = has_value ? item->children[0] : item;
    if (name->kind != SYNTAX_NAME && (has_value || name->kind != SYNTAX_FIELD)) {
        vm_syntax_fail(&l->syntax, item, "syntax error: expected `name = value`");
        return;
    }
    for (int i = 0; i < keywords->names.count; i++)
        if (keywords->names.items[i]->literal.text == name->name)
            vm_syntax_fail(&l->syntax, item, "`%s` is given twice", name->name);
    PUSH(l, keywords->names, vm_core_symbol(l, name->name));
    PUSH(l, keywords->values, vm_lower_expression(l, has_value ? item->children[1] : item));
}

// Gives the named tuple of the items.
static Core *lower_keywords(Lowering *l, SyntaxList items)
{
    Keywords keywords = {0};
    for (int i = 0; i < items.count && !vm_is_too_wide(l, l->at, items.count, "keywords"); i++)
        add_keyword(l, &keywords, items.items[i]);
    if (keywords.names.count || !keywords.merged)
        flush_keywords(l, &keywords);
    return keywords.merged;
}

// Gives the list without its keywords, which go to `keywords`.
static Syntax *split_keywords(Lowering *l, Syntax *list, SyntaxList *keywords)
{
    Syntax *positional = vm_syntax_childless_copy(&l->syntax, list);
    for (int i = 0; i < list->count; i++) {
        Syntax *item = list->children[i];
        if (item->kind == SYNTAX_KEYWORD)
            PUSH(l, *keywords, item);
        else if (item->kind != SYNTAX_PARAMETERS)
            vm_syntax_add(&l->syntax, positional, item);
        for (int j = 0; item->kind == SYNTAX_PARAMETERS && j < item->count; j++)
            PUSH(l, *keywords, item->children[j]);
    }
    return positional;
}

Core *vm_lower_tuple(Lowering *l, Syntax *tuple)
{
    SyntaxList named = {0};
    Syntax *positional = split_keywords(l, tuple, &named);
    if (positional->count == tuple->count)
        return vm_core_call(l, "tuple", vm_lower_arguments(l, tuple, 0));
    if (!vm_syntax_parameters(tuple))
        named = (SyntaxList){tuple->children, tuple->count, tuple->count};
    else if (positional->count)
        return FAIL(l, tuple, "syntax error: this tuple has both commas and a semicolon");
    return lower_keywords(l, named);
}

// The keywords come first in the call, so what precedes them in the source is evaluated ahead.
static Core *lower_keyword_call(Lowering *l, const Syntax *written)
{
    CoreList steps = {0};
    Syntax *call = vm_syntax_childless_copy(&l->syntax, written);
    for (int i = 0; i < written->count; i++) {
        Syntax *item = written->children[i];
        if (item->kind == SYNTAX_KEYWORD)
            item = VM_SYNTAX(&l->syntax, SYNTAX_KEYWORD, item, item->children[0],
                             vm_hold_syntax(l, &steps, item->children[1]));
        else if (item->kind != SYNTAX_PARAMETERS)
            item = vm_hold_syntax(l, &steps, item);
        vm_syntax_add(&l->syntax, call, item);
    }
    SyntaxList keywords = {0};
    call = split_keywords(l, call, &keywords);
    vm_refuse_dimensions(l, call->children[0], keywords);
    Core *named = lower_keywords(l, keywords);
    CoreList arguments = vm_prepend(l, named, vm_lower_arguments(l, call, 0));
    return vm_core_sequence(l, steps, vm_core_call(l, "_with_keywords", arguments));
}

// A literal exponent is special in Julia: `x^2` multiplies, and `2^-1` is a float.
static Syntax *rewrite_literal_power(Lowering *l, Syntax *call)
{
    if (call->count != 3 || !vm_syntax_is_literal(call->children[2], CORE_INT64) ||
        !vm_means_library(l, call->children[0], "^"))
        return call;
    int64_t exponent = (int64_t)call->children[2]->literal.bits;
    if (exponent < 0)
        return SYNTAX(l, call->kind, vm_library_syntax(l, "_negative_power"), call->children[1],
                      call->children[2]);
    if (exponent != 2 && exponent != 3)
        return call;
    return SYNTAX(l, call->kind, vm_library_syntax(l, exponent == 2 ? "_square" : "_cube"),
                  call->children[1]);
}

void vm_note_signature(Lowering *l, Syntax *function)
{
    const Syntax *call = vm_syntax_signature_call(function->children[0]);
    const char *name = call->kind == SYNTAX_CALL ? call->children[0]->name : NULL;
    if (name && (vm_same_text(name, "+") || vm_same_text(name, "*")) && !l->source->in_library &&
        (call->count > 3 || vm_syntax_last(call)->kind == SYNTAX_SPLAT))
        l->front_end->chains_are_calls = true;
    if (!l->source->in_library && vm_syntax_mentions(call, vm_syntax_intern(&l->syntax, "dims")))
        l->front_end->takes_dimensions = true;
}

// Strings are left to one call, which joins them without a copy for each.
static bool folds(Lowering *l, const Syntax *call)
{
    if (call->count <= 3 || call->count > LONGEST_FOLDED + 1 || l->front_end->chains_are_calls)
        return false;
    for (int i = 1; i < call->count; i++)
        if (call->children[i]->kind == SYNTAX_SPLAT || vm_syntax_is_string(call->children[i]))
            return false;
    return vm_means_library(l, call->children[0], "+") ||
           vm_means_library(l, call->children[0], "*");
}

Core *vm_lower_call(Lowering *l, Syntax *call)
{
    Syntax *callee = call->children[0];
    const Syntax *root = callee->kind == SYNTAX_CURLY ? callee->children[0] : callee;
    if (l->constructed && vm_syntax_is_name(root, "new"))
        return vm_lower_new(l, call);
    if (vm_syntax_is_name(callee, "ccall"))
        return vm_lower_ccall(l, call);
    if (vm_means_library(l, callee, "cglobal"))
        return vm_lower_cglobal(l, call);
    if (call->count == 1 && l->function->caught && vm_means_library(l, callee, "rethrow"))
        return CALL(l, "_rethrow", vm_read_variable(l, l->function->caught));
    if (call->count == 3 && vm_syntax_is_literal(call->children[2], CORE_SYMBOL) &&
        vm_means_library(l, callee, "isdefined") &&
        vm_means_library(l, call->children[1], "Main")) {
        Syntax *name = vm_syntax_name(&l->syntax, call, call->children[2]->literal.text);
        return CORE(l, CORE_IS_DEFINED, vm_lower_global(l, name));
    }
    if (vm_is_long_list(call) && vm_means_library(l, root, "Dict")) {
        Core *type = vm_lower_expression(l, callee);
        Core *pairs = vm_lower_long_list(l, vm_core_library(l, "Any"), call, 1);
        return CORE(l, CORE_CALL, type,
                    CALL(l, "Generator", vm_core_library(l, "identity"), pairs));
    }
    vm_refuse_matrix_call(l, call);
    if (root->context != CONTEXT_LIBRARY)
        vm_is_too_wide(l, call, call->count - 1, "arguments");

    for (int i = 1; i < call->count; i++)
        if (call->children[i]->kind == SYNTAX_KEYWORD ||
            call->children[i]->kind == SYNTAX_PARAMETERS)
            return lower_keyword_call(l, call);
    call = rewrite_literal_power(l, call);
    bool was_in_throw = l->is_in_throw;
    l->is_in_throw |= vm_means_library(l, callee, "throw") || vm_means_library(l, callee, "error");
    CoreList parts = vm_lower_arguments(l, call, 0);
    l->is_in_throw = was_in_throw;
    if (!folds(l, call))
        return vm_core(l, CORE_CALL, parts.count, parts.items);
    Core *result = parts.items[1];
    for (int i = 2; i < parts.count; i++)
        result = CORE(l, CORE_CALL, parts.items[0], result, parts.items[i]);
    return result;
}

static Syntax *lazy_call(Lowering *l, Syntax *broadcast)
{
    SyntaxList keywords = {0};
    Syntax *call = rewrite_literal_power(l, split_keywords(l, broadcast, &keywords));
    Syntax *callee = call->children[0];
    if (keywords.count) {
        Syntax *named =
            vm_syntax_make(&l->syntax, SYNTAX_PARAMETERS, call, keywords.count, keywords.items);
        callee = SYNTAX_CALL_OF(l, "_WithKeywords", callee, SYNTAX(l, SYNTAX_TUPLE, named));
    }
    Syntax *lazy = SYNTAX_CALL_OF(l, "_broadcasted", callee);
    for (int i = 1; i < call->count; i++)
        vm_syntax_add(&l->syntax, lazy, vm_lazy_broadcast(l, call->children[i]));
    return lazy;
}

// `a .< b .< c` is `(a .< b) .& (b .< c)`, with `b` evaluated once.
static Syntax *lazy_comparison(Lowering *l, const Syntax *chain)
{
    Syntax *block = vm_syntax_leaf(&l->syntax, SYNTAX_BLOCK, chain), *left = NULL, *all = NULL;
    for (int i = 0; i < chain->count; i += 2) {
        Syntax *right = vm_hidden_name(l);
        vm_declare(l, right);
        vm_syntax_add(&l->syntax, block, SYNTAX(l, SYNTAX_ASSIGN, right, chain->children[i]));
        if (left) {
            Syntax *relation = vm_syntax_childless_copy(&l->syntax, chain->children[i - 1]);
            relation->flags = 0;
            Syntax *test = SYNTAX(l, SYNTAX_BROADCAST, relation, left, right);
            all = all ? SYNTAX(l, SYNTAX_BROADCAST, vm_library_syntax(l, "&"), all, test) : test;
        }
        left = right;
    }
    vm_syntax_add(&l->syntax, block, vm_lazy_broadcast(l, all));
    return block;
}

// Nested dots fuse into one loop: they build a description, and the outermost one carries it out.
// Gives the syntax itself if it has no dot.
Syntax *vm_lazy_broadcast(Lowering *l, Syntax *syntax)
{
    switch (syntax->kind) {
    case SYNTAX_BROADCAST:
        return lazy_call(l, syntax);
    case SYNTAX_AND:
    case SYNTAX_OR:
        if (!(syntax->flags & SYNTAX_DOTTED))
            return syntax;
        return lazy_call(
            l, SYNTAX(l, SYNTAX_BROADCAST,
                      vm_library_syntax(l, syntax->kind == SYNTAX_AND ? "_both" : "_either"),
                      syntax->children[0], syntax->children[1]));
    case SYNTAX_COMPARISON:
        for (int i = 1; i < syntax->count; i += 2)
            if (syntax->children[i]->flags & SYNTAX_DOTTED)
                return lazy_comparison(l, syntax);
        return syntax;
    default:
        return syntax;
    }
}

// A declared type converts the element, as in a loop, and does not choose a method.
static Syntax *function_of(Lowering *l, Syntax *target, Syntax *body)
{
    if (target->kind == SYNTAX_DECLARE) {
        Syntax *element = vm_hidden_name(l);
        body = SYNTAX(l, SYNTAX_LET,
                      SYNTAX(l, SYNTAX_BLOCK, SYNTAX(l, SYNTAX_ASSIGN, target, element)), body);
        target = element;
    }
    return SYNTAX(l, SYNTAX_FUNCTION, SYNTAX(l, SYNTAX_TUPLE, target), body);
}

// `clause` is the position of one `for`. Each gives a generator of the generators after it.
Syntax *vm_desugar_generator(Lowering *l, Syntax *generator, int clause)
{
    const Syntax *iteration = generator->children[clause];
    Syntax *target = iteration->children[0]->children[0];
    Syntax *items = iteration->children[0]->children[1];
    if (iteration->count > 1) {
        target = SYNTAX(l, SYNTAX_TUPLE, target);
        items = SYNTAX_CALL_OF(l, "Iterators.product", items);
        for (int i = 1; i < iteration->count; i++) {
            vm_syntax_add(&l->syntax, target, iteration->children[i]->children[0]);
            vm_syntax_add(&l->syntax, items, iteration->children[i]->children[1]);
        }
    }
    Syntax *filter = generator->children[clause + 1];
    if (filter->kind != SYNTAX_ABSENT)
        items = SYNTAX_CALL_OF(l, "Iterators.Filter", function_of(l, target, filter), items);
    bool innermost = clause + 2 == generator->count;
    if (clause > VM_SYNTAX_DEEPEST) {
        vm_syntax_fail(&l->syntax, iteration, "this generator has too many `for` clauses");
        innermost = true;
    }
    Syntax *element =
        innermost ? generator->children[0] : vm_desugar_generator(l, generator, clause + 2);
    // Reductions know the neutral element of `x for x in items`, and of no other generator.
    bool is_identity = element->kind == SYNTAX_NAME && target->kind == SYNTAX_NAME &&
                       element->name == target->name;
    Syntax *result = is_identity
                         ? SYNTAX_CALL_OF(l, "_unchanged", items)
                         : SYNTAX_CALL_OF(l, "Generator", function_of(l, target, element), items);
    return innermost ? result : SYNTAX_CALL_OF(l, "Iterators.Flatten", result);
}
