// Julia's scope rules.
//
// A name is local to a scope if it is assigned anywhere in it, even after its first use. So each
// scope is scanned for its assignments before any of it is lowered.
#include "vm/lower/lowering.h"

typedef enum Role { ROLE_ASSIGNED, ROLE_DEFINED, ROLE_LOCAL, ROLE_GLOBAL } Role;

typedef struct Binding {
    Role role;
    Syntax *name, *type, *method;
} Binding;

typedef LIST_OF(Binding) Bindings;

static void scan_pattern(Lowering *l, Bindings *found, Syntax *pattern, Role role)
{
    switch (pattern->kind) {
    case SYNTAX_NAME:
        if (!vm_syntax_discards(pattern))
            PUSH(l, *found, (Binding){.role = role, .name = pattern});
        break;
    case SYNTAX_DECLARE: {
        int before = found->count;
        scan_pattern(l, found, pattern->children[0], role);
        if (found->count > before && pattern->children[0]->kind == SYNTAX_NAME)
            found->items[before].type = pattern->children[1];
        break;
    }
    case SYNTAX_CURLY:
    case SYNTAX_ASSIGN:
    case SYNTAX_UPDATE:
    case SYNTAX_CONST:
    case SYNTAX_SPLAT:
        scan_pattern(l, found, pattern->children[0], role);
        break;
    case SYNTAX_FUNCTION: {
        Syntax *call = vm_syntax_signature_call(pattern->children[0]);
        Syntax *name = call->kind == SYNTAX_CALL ? call->children[0] : call;
        if (name->kind == SYNTAX_NAME)
            PUSH(l, *found, (Binding){role, name, NULL, pattern});
        break;
    }
    case SYNTAX_TUPLE:
    case SYNTAX_PARAMETERS:
        for (int i = 0; i < pattern->count; i++)
            scan_pattern(l, found, pattern->children[i], role);
        break;
    default:
        break;
    }
}

// Of a nested scope, only what is evaluated before it begins is scanned.
static void scan(Lowering *l, Bindings *found, Syntax *syntax)
{
    Syntax *first = syntax->count ? syntax->children[0] : NULL;
    switch (syntax->kind) {
    case SYNTAX_FUNCTION:
        scan_pattern(l, found, syntax, ROLE_DEFINED);
        return;
    case SYNTAX_STRUCT:
    case SYNTAX_ABSTRACT:
        first = vm_type_header(syntax);
        first = first->kind == SYNTAX_CURLY ? first->children[0] : first;
        if (first->kind == SYNTAX_NAME && !l->source->in_library)
            vm_declare_global(l, first->name, false);
        return;
    case SYNTAX_GENERATOR:
    case SYNTAX_FOR:
        first = syntax->children[syntax->kind == SYNTAX_GENERATOR]->children[0];
        scan(l, found, first->children[1]);
        return;
    case SYNTAX_LET:
        if (first->count && first->children[0]->kind == SYNTAX_ASSIGN)
            scan(l, found, first->children[0]->children[1]);
        return;
    case SYNTAX_WHILE:
        scan(l, found, first);
        return;
    case SYNTAX_TRY:
        if (first->flags & SYNTAX_UNSCOPED)
            scan(l, found, first);
        return;
    case SYNTAX_CONST:
        scan_pattern(l, found, first, ROLE_DEFINED);
        if (first->kind == SYNTAX_ASSIGN)
            syntax = first;
        break;
    case SYNTAX_LOCAL:
    case SYNTAX_GLOBAL:
        scan_pattern(l, found, first, syntax->kind == SYNTAX_LOCAL ? ROLE_LOCAL : ROLE_GLOBAL);
        break;
    case SYNTAX_ASSIGN:
    case SYNTAX_UPDATE:
        if (!(syntax->flags & SYNTAX_DOTTED))
            scan_pattern(l, found, first, ROLE_ASSIGNED);
        break;
    case SYNTAX_MACRO_CALL:
        if (vm_same_text(syntax->name, "@ccall") && syntax->count)
            scan(l, found, vm_syntax_last(syntax));
        if (vm_same_text(syntax->name, "@ccall"))
            return;
        break;
    default:
        break;
    }
    for (int i = 0; i < syntax->count; i++)
        scan(l, found, syntax->children[i]);
}

bool vm_at_top_level(const Lowering *l)
{
    return !l->scope->outer;
}

void vm_open_scope(Lowering *l, Scope *scope, bool soft)
{
    *scope = (Scope){.outer = l->scope, .soft = soft && (vm_at_top_level(l) || l->scope->soft)};
    l->scope = scope;
}

static void declare_global(Lowering *l, const Binding *binding)
{
    bool extends = binding->method && vm_extended_name(l, binding->name);
    if (!extends && !l->source->in_library)
        vm_declare_global(l, binding->name->name,
                          binding->role != ROLE_DEFINED && !binding->method);
}

static void declare_explicitly(Lowering *l, const Binding *binding)
{
    if (binding->role == ROLE_GLOBAL)
        declare_global(l, binding);
    if (binding->role == ROLE_GLOBAL && vm_at_top_level(l))
        return;
    Variable *variable = vm_find_in_scope(l->scope, binding->name);
    if (!variable)
        vm_declare(l, binding->name)->is_global = binding->role == ROLE_GLOBAL;
    else if (variable->is_global != (binding->role == ROLE_GLOBAL))
        vm_syntax_fail(&l->syntax, binding->name, "`%s` is both local and global in this scope",
                       binding->name->name);
}

static void warn_of_soft_scope(Lowering *l, const Syntax *name)
{
    const char *place = arena_format(&l->scratch, "%s:%d", l->source->file, name->line);
    Core *text = vm_core_literal(l, (CoreLiteral){CORE_STRING, {strlen(place)}, place});
    PUSH(l, l->function->prologue,
         CALL(l, "_warn_of_soft_scope", text, vm_core_symbol(l, name->name)));
}

// Gives the local that an assignment means, or NULL for a global.
static Variable *declare_implicitly(Lowering *l, const Binding *binding)
{
    const Syntax *name = binding->name;
    Variable *variable = vm_find_variable(l, name);
    if (variable)
        return variable->is_global ? NULL : variable;
    if (vm_at_top_level(l) && !name->context) {
        declare_global(l, binding);
        return NULL;
    }
    if (l->scope->soft && !name->context && vm_is_global_variable(l, name->name)) {
        if (l->source->interactive)
            return NULL;
        warn_of_soft_scope(l, name);
    }
    return vm_declare(l, name);
}

static void note_method(Lowering *l, Variable *variable, const Binding *binding)
{
    if (variable->methods_scope && variable->methods_scope != l->scope)
        vm_refuse_construct(l, binding->name, "methods of one local function in different scopes",
                            "define them side by side, or give them different names");
    variable->methods_scope = l->scope;
    if (binding->method->children[1]->kind != SYNTAX_ABSENT)
        PUSH(l, variable->methods, binding->method);
}

void vm_declare_assigned(Lowering *l, Syntax *body)
{
    Bindings found = {0};
    scan(l, &found, body);
    for (int i = 0; i < found.count; i++)
        if (found.items[i].role >= ROLE_LOCAL)
            declare_explicitly(l, &found.items[i]);
    for (int i = 0; i < found.count; i++) {
        const Binding *binding = &found.items[i];
        Variable *variable = declare_implicitly(l, binding);
        if (!variable)
            continue;
        if (binding->type)
            variable->type = binding->type;
        if (binding->method && binding->role == ROLE_DEFINED)
            note_method(l, variable, binding);
        variable->reassigned |= binding->role == ROLE_ASSIGNED;
    }
}

void vm_declare_pattern(Lowering *l, Syntax *pattern)
{
    Bindings found = {0};
    scan_pattern(l, &found, pattern, ROLE_LOCAL);
    for (int i = 0; i < found.count; i++) {
        const Binding *binding = &found.items[i];
        if (binding->name->flags & SYNTAX_OUTER && !vm_find_local(l, binding->name))
            vm_syntax_fail(&l->syntax, binding->name, "there is no outer local variable `%s`",
                           binding->name->name);
        if (binding->name->flags & SYNTAX_OUTER)
            continue;
        Variable *known = vm_find_in_scope(l->scope, binding->name);
        Variable *variable = known ? known : vm_declare(l, binding->name);
        variable->type = binding->type;
        if (binding->method)
            note_method(l, variable, binding);
    }
}

// All uses of its variables lie inside a scope, so at its end it is known which of them need boxes.
Core *vm_close_scope(Lowering *l, Core *body)
{
    Scope *scope = l->scope;
    CoreList steps = {0};
    LIST_OF(int) fresh = {0};
    for (int i = 0; i < scope->variables.count; i++) {
        Variable *variable = scope->variables.items[i];
        if (variable->boxed)
            vm_box_variable(l, variable, &steps);
        if (!variable->is_global && !variable->arrives_set)
            PUSH(l, fresh, variable->index);
    }
    l->scope = scope->outer;
    if (!fresh.count)
        return vm_core_sequence(l, steps, body);
    PUSH(l, steps, body);
    Core *block = vm_core(l, CORE_BLOCK, steps.count, steps.items);
    block->fresh_count = fresh.count;
    block->fresh = arena_copy(l->result, fresh.items, fresh.count * sizeof(int));
    return block;
}

Core *vm_lower_in_scope(Lowering *l, Syntax *body, bool soft)
{
    Scope scope;
    vm_open_scope(l, &scope, soft);
    vm_declare_assigned(l, body);
    return vm_close_scope(l, vm_lower_expression(l, body));
}
