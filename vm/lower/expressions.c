// Choosing how each kind of syntax is lowered, and lowering the kinds that need no more than a
// call.
#include "support/text.h"
#include "vm/lower/lowering.h"

enum { LONGEST_CALLED_LIST = 100 };

static Core *lower_name(Lowering *l, Syntax *name)
{
    if (name->flags & SYNTAX_DOTTED) {
        Syntax *plain = vm_syntax_childless_copy(&l->syntax, name);
        plain->flags = 0;
        return CALL(l, "_Dotted", lower_name(l, plain));
    }
    Variable *variable = vm_find_local(l, name);
    if (variable)
        return vm_read_variable(l, variable);
    if (vm_syntax_discards(name))
        return FAIL(l, name, "`%s` discards a value, and cannot be read", name->name);
    if (vm_means_library(l, name, "nothing"))
        return vm_core_nothing(l);
    return vm_lower_global(l, name);
}

// The library reads only its own types' properties, and computes none but these.
static bool is_plain_field(const Lowering *l, const char *name)
{
    return l->source->in_library &&
           !IS_ONE_OF(name, "value", "state", "exception", "parameters", "types");
}

static Core *lower_field(Lowering *l, Syntax *field)
{
    if (vm_means_library(l, field->children[0], "Main"))
        return vm_lower_global(l, vm_syntax_name(&l->syntax, field, field->name));
    const char *qualified = vm_qualified_name(l, field);
    if (qualified)
        return vm_core_library(l, qualified);
    return CALL(l, is_plain_field(l, field->name) ? "getfield" : "getproperty",
                vm_lower_expression(l, field->children[0]), vm_core_symbol(l, field->name));
}

CoreList vm_lower_arguments(Lowering *l, const Syntax *list, int first)
{
    CoreList arguments = {0};
    for (int i = first; i < list->count; i++) {
        Syntax *item = list->children[i];
        PUSH(l, arguments,
             item->kind == SYNTAX_SPLAT
                 ? CORE(l, CORE_SPLAT, vm_lower_expression(l, item->children[0]))
                 : vm_lower_expression(l, item));
    }
    return arguments;
}

static Core *call_on_children(Lowering *l, const char *name, const Syntax *list, int first)
{
    return vm_core_call(l, name, vm_lower_arguments(l, list, first));
}

bool vm_is_plain_list(const Syntax *list)
{
    for (int i = 0; i < list->count; i++) {
        SyntaxKind kind = list->children[i]->kind;
        if (kind == SYNTAX_SPLAT || kind == SYNTAX_PARAMETERS || kind == SYNTAX_KEYWORD)
            return false;
    }
    return true;
}

// A table of thousands of elements is filled one at a time, since a call would hold them all at
// once.
bool vm_is_long_list(const Syntax *list)
{
    return list->count > LONGEST_CALLED_LIST && vm_is_plain_list(list);
}

Core *vm_lower_long_list(Lowering *l, Core *type, const Syntax *list, int first)
{
    CoreList steps = {0};
    type = vm_hold(l, &steps, type);
    Core *vector = vm_temporary(
        l, &steps,
        CALL(l, "_vector", type, vm_core_integer(l, 0), vm_core_integer(l, list->count - first)));
    for (int i = first; i < list->count; i++)
        PUSH(l, steps,
             CALL(l, "_add_to_table!", vector, vm_lower_expression(l, list->children[i])));
    return vm_core_sequence(l, steps, vector);
}

static Core *lower_vector(Lowering *l, Syntax *vector)
{
    if (!vm_is_long_list(vector))
        return call_on_children(l, "vect", vector, 0);
    Syntax *first = vector->children[0];
    for (int i = 0; i < vector->count; i++)
        if (!vm_syntax_is_literal(vector->children[i], first->literal.kind))
            return CALL(l, "_promoted_table",
                        vm_lower_long_list(l, vm_core_library(l, "Any"), vector, 0));
    return vm_lower_long_list(l, CALL(l, "typeof", vm_lower_expression(l, first)), vector, 0);
}

typedef struct Indexed {
    CoreList *steps;
    Syntax *array;
    int dimension; // 0 where there is only one.
} Indexed;

// Inside a nested index, `end` belongs to the nested array.
static Syntax *replace_ends(Lowering *l, Indexed *indexed, Syntax *syntax)
{
    bool is_end = vm_syntax_is_name(syntax, "end");
    if (is_end || vm_syntax_is_name(syntax, "begin")) {
        indexed->array = vm_hold_syntax(l, indexed->steps, indexed->array);
        Syntax *call = SYNTAX_CALL_OF(l, is_end ? "lastindex" : "firstindex", indexed->array);
        if (indexed->dimension)
            vm_syntax_add(&l->syntax, call, vm_integer_syntax(l, indexed->dimension));
        return call;
    }
    if (!syntax->count)
        return syntax;
    Syntax *copy = vm_syntax_childless_copy(&l->syntax, syntax);
    for (int i = 0; i < syntax->count; i++) {
        Syntax *child = syntax->children[i];
        bool nested = syntax->kind == SYNTAX_INDEX && i > 0;
        vm_syntax_add(&l->syntax, copy, nested ? child : replace_ends(l, indexed, child));
    }
    return copy;
}

// Gives the same index without `begin` and `end`. With `hold_all` it can be evaluated twice.
Syntax *vm_resolve_index(Lowering *l, CoreList *steps, Syntax *index, bool hold_all)
{
    Indexed indexed = {steps, index->children[0], 0};
    if (hold_all)
        indexed.array = vm_hold_syntax(l, steps, indexed.array);
    Syntax *resolved = VM_SYNTAX(&l->syntax, SYNTAX_INDEX, index, indexed.array);
    for (int i = 1; i < index->count; i++) {
        indexed.dimension = index->count > 2 ? i : 0;
        Syntax *position = replace_ends(l, &indexed, index->children[i]);
        vm_syntax_add(&l->syntax, resolved,
                      hold_all ? vm_hold_syntax(l, steps, position) : position);
    }
    resolved->children[0] = indexed.array;
    return resolved;
}

static Core *lower_index(Lowering *l, Syntax *index)
{
    if (vm_is_long_list(index))
        return vm_lower_long_list(l, vm_lower_expression(l, index->children[0]), index, 1);
    CoreList steps = {0};
    Core *call = call_on_children(l, "getindex", vm_resolve_index(l, &steps, index, false), 0);
    return vm_core_sequence(l, steps, call);
}

static Core *lower_collection(Lowering *l, Syntax *collection)
{
    Syntax *type = collection->children[0], *generator = vm_syntax_last(collection);
    bool typed = type->kind != SYNTAX_ABSENT;
    if (collection->kind == SYNTAX_CONCATENATION)
        return call_on_children(l, typed ? "_typed_vcat" : "vcat", collection, !typed);
    if (generator->count == 3 && generator->children[1]->count > 1 &&
        generator->children[2]->kind == SYNTAX_ABSENT)
        return vm_refuse_construct(l, generator->children[1]->children[1],
                                   "matrices, which a comprehension with a comma makes",
                                   "write `for i in a for j in b`, which makes a vector");
    return call_on_children(l, "collect", collection, !typed);
}

// `a < b < c` is `a < b && b < c`, with `b` evaluated once.
static Core *lower_comparison(Lowering *l, const Syntax *chain, int position, Syntax *left)
{
    Syntax *relation = chain->children[position], *right = chain->children[position + 1];
    if (position + 2 == chain->count)
        return vm_lower_expression(l, SYNTAX(l, SYNTAX_CALL, relation, left, right));
    if (position > VM_SYNTAX_DEEPEST)
        return FAIL(l, relation, "this chain has more than %d comparisons", VM_SYNTAX_DEEPEST / 2);
    CoreList steps = {0};
    // Julia evaluates a middle operand before the one on its left.
    right = vm_hold_syntax(l, &steps, right);
    Core *test = vm_lower_expression(l, SYNTAX(l, SYNTAX_CALL, relation, left, right));
    int mark = l->assigned.count;
    Core *rest = lower_comparison(l, chain, position + 2, right);
    vm_forget_assignments(l, mark);
    return vm_core_sequence(l, steps, CORE(l, CORE_IF, test, rest, vm_core_bool(l, false)));
}

static Core *deferred(Lowering *l, Core *call)
{
    if (call->kind != CORE_CALL)
        return call;
    return vm_core_call(l, "_lazily", (CoreList){call->children, call->count, call->count});
}

// Most errors are never thrown, so the code that makes a message is compiled only when it runs.
static Core *lower_string(Lowering *l, Syntax *string)
{
    vm_is_too_wide(l, string, string->count, "interpolated parts");
    CoreList parts = vm_lower_arguments(l, string, 0);
    if (!l->is_in_throw)
        return vm_core_call(l, "string", parts);
    for (int i = 0; l->source->in_library && i < parts.count; i++)
        if (string->children[i]->kind == SYNTAX_CALL)
            parts.items[i] = deferred(l, parts.items[i]);
    return CALL(l, "typeassert", deferred(l, vm_core_call(l, "_message", parts)),
                vm_core_library(l, "String"));
}

static Core *lower_block(Lowering *l, Syntax *block)
{
    if (!block->count)
        return vm_core_nothing(l);
    CoreList steps = {0};
    for (int i = 0; i < block->count - 1; i++)
        PUSH(l, steps, vm_lower_expression(l, block->children[i]));
    return vm_core_sequence(l, steps, vm_lower_expression(l, vm_syntax_last(block)));
}

static Core *lower_kind(Lowering *l, Syntax *syntax)
{
    Syntax *lazy = vm_lazy_broadcast(l, syntax);
    if (lazy != syntax)
        return CALL(l, "_materialize", vm_lower_expression(l, lazy));
    switch (syntax->kind) {
    case SYNTAX_ABSENT:
        return vm_core_nothing(l);
    case SYNTAX_LITERAL:
        return vm_core_literal(l, syntax->literal);
    case SYNTAX_NAME:
        return lower_name(l, syntax);
    case SYNTAX_STRING:
        return lower_string(l, syntax);
    case SYNTAX_CALL:
        return vm_lower_call(l, syntax);
    case SYNTAX_FIELD:
        return lower_field(l, syntax);
    case SYNTAX_INDEX:
        return lower_index(l, syntax);
    case SYNTAX_CURLY:
        return vm_lower_curly(l, syntax);
    case SYNTAX_WHERE:
        return vm_lower_where(l, syntax->children + 1, syntax->count - 1, syntax->children[0]);
    case SYNTAX_TUPLE:
        return vm_lower_tuple(l, syntax);
    case SYNTAX_VECTOR:
        return lower_vector(l, syntax);
    case SYNTAX_CONCATENATION:
    case SYNTAX_COMPREHENSION:
        return lower_collection(l, syntax);
    case SYNTAX_GENERATOR:
        return vm_lower_expression(l, vm_desugar_generator(l, syntax, 1));
    case SYNTAX_ASSIGN:
        return vm_lower_assignment(l, syntax, false);
    case SYNTAX_UPDATE:
        return vm_lower_update(l, syntax);
    case SYNTAX_CONST:
    case SYNTAX_GLOBAL:
    case SYNTAX_LOCAL:
        return vm_lower_declaration(l, syntax);
    case SYNTAX_COMPARISON:
        return lower_comparison(l, syntax, 1, syntax->children[0]);
    case SYNTAX_DECLARE:
        if (syntax->children[0]->kind == SYNTAX_ABSENT)
            return FAIL(l, syntax, "syntax error: `::` needs a value on its left");
        return call_on_children(l, "typeassert", syntax, 0);
    case SYNTAX_BLOCK:
        return lower_block(l, syntax);
    case SYNTAX_FUNCTION:
        return vm_lower_function(l, syntax);
    case SYNTAX_STRUCT:
    case SYNTAX_ABSTRACT:
        return vm_lower_type_definition(l, syntax);
    case SYNTAX_MACRO_CALL: // Expansion has left only these.
        return vm_find_builtin_macro(syntax->name)->lower(l, syntax);
    case SYNTAX_USING:
    case SYNTAX_IMPORT:
        if (l->function->outer)
            return FAIL(l, syntax, "`using` and `import` belong at top level");
        return vm_core_nothing(l);
    case SYNTAX_SPLAT:
        return FAIL(l, syntax, "syntax error: `...` belongs in a call, a tuple or a vector");
    case SYNTAX_INTERPOLATE:
        return FAIL(l, syntax, "syntax error: `$` has no meaning here");
    case SYNTAX_PARAMETERS:
    case SYNTAX_KEYWORD:
        return vm_refuse_construct(l, syntax, "keywords here",
                                   "write keywords only in a call or a tuple");
    default:
        return vm_lower_control(l, syntax);
    }
}

Core *vm_lower_expression(Lowering *l, Syntax *syntax)
{
    if (vm_syntax_has_failed(&l->syntax, syntax))
        return vm_core_nothing(l);
    const Syntax *outer = l->at;
    l->at = syntax;
    Core *core = lower_kind(l, syntax);
    l->at = outer;
    return core;
}
