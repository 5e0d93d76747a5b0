// Local variables, and their capture by closures.
//
// A closure copies a variable that surely has a value when it is captured and is never assigned
// afterwards. Any other captured variable lives in a box. That is known only at the end of its
// scope, so each use is made as a plain one and remembered, to be rewritten in place then.
#include "vm/lower/lowering.h"

enum { UNINDEXED_VARIABLES = 32 };

static int add_slot(Lowering *l, Function *function, const char *name)
{
    PUSH(l, function->names, name);
    return function->names.count - 1;
}

// Variable 0 is the callee. `self` is its name, or NULL.
void vm_open_function(Lowering *l, Function *function, const char *name, const Syntax *self)
{
    *function = (Function){.outer = l->function, .scope.outer = l->scope};
    function->lambda = ARENA_NEW(l->result, CoreLambda, 1);
    *function->lambda = (CoreLambda){.name = vm_syntax_intern(&l->syntax, name),
                                     .file = l->source->file,
                                     .line = l->at->line,
                                     .in_library = l->source->in_library,
                                     .parameter_count = 1};
    l->function = function;
    l->scope = &function->scope;
    function->result = vm_new_target(l);
    vm_declare_parameter(l, self);
}

const CoreLambda *vm_close_function(Lowering *l, Core *body)
{
    Function *function = l->function;
    CoreLambda *lambda = function->lambda;
    body = vm_close_scope(l, vm_label(l, &function->result, body));
    lambda->body = vm_core_sequence(l, function->prologue, body);
    lambda->variable_count = function->names.count;
    lambda->variable_names =
        arena_copy(l->result, function->names.items, function->names.count * sizeof(char *));
    l->function = function->outer;
    return lambda;
}

Syntax *vm_hidden_name(Lowering *l)
{
    Syntax *name = vm_syntax_name(&l->syntax, l->at, "#");
    name->context = ++l->context_count;
    return name;
}

static bool is_named(const void *item, const void *key)
{
    const Syntax *own = ((const Variable *)item)->name, *name = key;
    return own->name == name->name && own->context == name->context;
}

static uint64_t hash_of(const Syntax *name)
{
    return hash_mix((uint64_t)name->context, (uintptr_t)name->name);
}

Variable *vm_declare(Lowering *l, const Syntax *name)
{
    Variable *variable = ARENA_NEW(&l->scratch, Variable, 1);
    *variable = (Variable){.name = name,
                           .function = l->function,
                           .scope = l->scope,
                           .index = add_slot(l, l->function, name->name),
                           .loop = l->function->loop};
    PUSH(l, l->scope->variables, variable);
    if (l->scope->variables.count > UNINDEXED_VARIABLES)
        *table_entry(&l->scratch, &l->scope->index, hash_of(name), is_named, name) = variable;
    return variable;
}

// `name` is NULL, or no name at all, for a parameter that the code cannot refer to.
Variable *vm_declare_parameter(Lowering *l, const Syntax *name)
{
    bool named = name && name->kind == SYNTAX_NAME && !vm_syntax_discards(name);
    Variable *variable = vm_declare(l, named ? name : vm_hidden_name(l));
    variable->arrives_set = variable->assigned = true;
    return variable;
}

Variable *vm_find_in_scope(const Scope *scope, const Syntax *name)
{
    int count = scope->variables.count;
    if (count > UNINDEXED_VARIABLES) {
        Variable *indexed = table_find(&scope->index, hash_of(name), is_named, name);
        if (indexed)
            return indexed;
        count = UNINDEXED_VARIABLES;
    }
    while (count--)
        if (is_named(scope->variables.items[count], name))
            return scope->variables.items[count];
    return NULL;
}

Variable *vm_find_variable(Lowering *l, const Syntax *name)
{
    Variable *variable = NULL;
    for (Scope *scope = l->scope; scope && !variable; scope = scope->outer)
        variable = vm_find_in_scope(scope, name);
    return variable;
}

Variable *vm_find_local(Lowering *l, const Syntax *name)
{
    Variable *variable = vm_find_variable(l, name);
    if (!variable || variable->is_global)
        return NULL;
    for (Scope *scope = l->scope; scope != variable->scope; scope = scope->outer)
        if (scope->barrier && !variable->is_static) {
            vm_syntax_fail(&l->syntax, name, "the local variable `%s` cannot be used %s",
                           name->name, scope->barrier);
            return NULL;
        }
    return variable;
}

// A global method has no closure object, so each of its captures is kept in a hidden constant.
const char *vm_capture_constant(Lowering *l, const Captures *captures, int position)
{
    return vm_syntax_intern(&l->syntax,
                            arena_format(&l->scratch, "#%d#%d", captures->first_global, position));
}

// Gives the slot that holds the variable, or its box, in the current function.
static int slot_of(Lowering *l, Variable *variable)
{
    Function *function = l->function;
    Captures *captures = function->captures;
    if (variable->function == function || !captures)
        return variable->index;
    for (int i = 0; i < function->proxies.count; i++)
        if (function->proxies.items[i].variable == variable)
            return function->proxies.items[i].index;

    variable->captured = true;
    variable->boxed |=
        !variable->assigned || (variable->assigning_loop && !variable->assigning_loop->closed);
    int position = 0;
    while (position < captures->variables.count && captures->variables.items[position] != variable)
        position++;
    if (position == captures->variables.count)
        PUSH(l, captures->variables, variable);

    Core *value = vm_core(l, CORE_GLOBAL, 0, NULL);
    if (captures->first_global)
        value->name = vm_capture_constant(l, captures, position);
    else
        value = CALL(l, "getfield", vm_core_local(l, 0), vm_core_integer(l, position + 1));
    int index = add_slot(l, function, variable->name->name);
    PUSH(l, function->proxies, (Proxy){variable, index});
    PUSH(l, function->prologue, vm_core_set_local(l, index, value));
    return index;
}

Core *vm_captured_value(Lowering *l, Variable *variable)
{
    return vm_core_local(l, slot_of(l, variable));
}

static Core *remember(Lowering *l, Variable *variable, Core *node)
{
    PUSH(l, variable->uses, (Use){node, variable->assigned});
    return node;
}

Core *vm_read_variable(Lowering *l, Variable *variable)
{
    return remember(l, variable, vm_captured_value(l, variable));
}

Core *vm_variable_is_defined(Lowering *l, Variable *variable)
{
    return remember(l, variable, CORE(l, CORE_IS_DEFINED, vm_captured_value(l, variable)));
}

Core *vm_write_variable(Lowering *l, Variable *variable, Core *value)
{
    if (variable->is_static)
        return FAIL(l, l->at, "the type parameter `%s` cannot be assigned", variable->name->name);
    Core *node = remember(l, variable, vm_core_set_local(l, slot_of(l, variable), value));
    variable->boxed |= variable->captured;
    if (variable->function != l->function)
        return node;
    for (Loop *loop = l->function->loop; loop && loop != variable->loop; loop = loop->outer)
        variable->assigning_loop = loop;
    if (!variable->assigned)
        PUSH(l, l->assigned, variable);
    variable->assigned = true;
    return node;
}

// Undoes what is known from the code since `mark`, because that code may not have run.
void vm_forget_assignments(Lowering *l, int mark)
{
    while (l->assigned.count > mark)
        l->assigned.items[--l->assigned.count]->assigned = false;
}

// Whether the syntax names only globals, so that it means the same inside any closure.
static bool is_closed(Lowering *l, const Syntax *syntax)
{
    for (int i = 0; i < syntax->count; i++)
        if (!is_closed(l, syntax->children[i]))
            return false;
    return syntax->kind == SYNTAX_NAME ? !vm_find_variable(l, syntax)
                                       : syntax->kind == SYNTAX_CURLY || !syntax->count;
}

static Core *boxed_use(Lowering *l, const Variable *variable, Use use, Core *type)
{
    Core *node = use.node, *first = vm_core_integer(l, 1);
    if (node->kind == CORE_IS_DEFINED)
        return CALL(l, "isdefined", node->children[0], first);
    Core *box = vm_core_local(l, node->variable);
    if (node->kind == CORE_SET_LOCAL)
        return CALL(l, "setfield!", box, first, node->children[0]);
    Core *value = use.surely_assigned
                      ? CALL(l, "getfield", box, first)
                      : CALL(l, "_unbox", box, vm_core_symbol(l, variable->name->name));
    return type ? CALL(l, "typeassert", value, type) : value;
}

void vm_box_variable(Lowering *l, Variable *variable, CoreList *prologue)
{
    bool typed = variable->type && is_closed(l, variable->type);
    Core *type = typed ? vm_lower_expression(l, variable->type) : NULL;
    const Syntax *outer = l->at;
    for (int i = 0; i < variable->uses.count; i++) {
        Use use = variable->uses.items[i];
        Syntax place = {.line = use.node->line, .column = use.node->column};
        l->at = &place;
        *use.node = *boxed_use(l, variable, use, type);
    }
    l->at = outer;
    Core *parts[] = {vm_core_library(l, "_new"), vm_core_library(l, "_Box"),
                     vm_core_local(l, variable->index)};
    Core *box = vm_core(l, CORE_CALL, 2 + variable->arrives_set, parts);
    PUSH(l, *prologue, vm_core_set_local(l, variable->index, box));
}

Core *vm_temporary(Lowering *l, CoreList *steps, Core *value)
{
    Variable *variable = vm_declare(l, vm_hidden_name(l));
    PUSH(l, *steps, vm_core_set_local(l, variable->index, value));
    return vm_core_local(l, variable->index);
}

Core *vm_hold(Lowering *l, CoreList *steps, Core *value)
{
    bool stable = value->kind == CORE_LITERAL || value->kind == CORE_LOCAL;
    return stable ? value : vm_temporary(l, steps, value);
}

// Gives syntax that may be evaluated many times in place of evaluating `syntax` once, now.
Syntax *vm_hold_syntax(Lowering *l, CoreList *steps, Syntax *syntax)
{
    if (syntax->kind == SYNTAX_LITERAL || syntax->kind == SYNTAX_NAME)
        return syntax;
    if (syntax->kind == SYNTAX_SPLAT)
        return SYNTAX(l, SYNTAX_SPLAT, vm_hold_syntax(l, steps, syntax->children[0]));
    Core *value = vm_lower_expression(l, syntax);
    Syntax *name = vm_hidden_name(l);
    PUSH(l, *steps, vm_write_variable(l, vm_declare(l, name), value));
    return name;
}
