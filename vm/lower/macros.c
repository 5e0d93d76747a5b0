// The macros that a template cannot express, because they inspect or rebuild their arguments.
#include "vm/lower/lowering.h"

#include <limits.h>
#include <stdlib.h>

static void add(Lowering *l, Syntax *parent, Syntax *child)
{
    vm_syntax_add(&l->syntax, parent, child);
}

static Syntax *empty(Lowering *l, SyntaxKind kind)
{
    return vm_syntax_leaf(&l->syntax, kind, l->at);
}

static Syntax *fail(Lowering *l, const Syntax *at, const char *message)
{
    vm_syntax_fail(&l->syntax, at, "%s", message);
    return empty(l, SYNTAX_ABSENT);
}

const char *vm_source_directory(Lowering *l)
{
    const char *file = l->source->file, *slash = strrchr(file, '/');
    return arena_format(&l->scratch, "%.*s", slash ? (int)(slash - file) + 1 : 0, file);
}

static Syntax *expand_place(Lowering *l, Syntax *call)
{
    if (vm_same_text(call->name, "@__LINE__"))
        return vm_integer_syntax(l, call->line);
    const char *path = vm_same_text(call->name, "@__FILE__")
                           ? l->source->file
                           : arena_format(&l->scratch, "%s.", vm_source_directory(l));
    const char *resolved = realpath(path, arena_take(&l->scratch, PATH_MAX));
    return vm_syntax_text(&l->syntax, call, CORE_STRING, resolved ? resolved : path);
}

static Syntax *expand_text(Lowering *l, Syntax *call)
{
    const char *text = vm_deparse(&l->scratch, call->children[0], l->source->file);
    return vm_syntax_text(&l->syntax, call, CORE_STRING, text);
}

// Before a call, or alone in a body, the hint is accepted and changes nothing.
static Syntax *expand_inlining(Lowering *l, Syntax *call)
{
    if (call->count != 1)
        return call->count ? fail(l, call, "expected one definition") : empty(l, SYNTAX_BLOCK);
    Syntax *subject = call->children[0];
    while (subject->kind == SYNTAX_MACRO_CALL && subject->count)
        subject = vm_syntax_last(subject);
    if (subject->kind == SYNTAX_FUNCTION)
        subject->flags |= vm_same_text(call->name, "@inline") ? SYNTAX_INLINE : SYNTAX_NOINLINE;
    return call->children[0];
}

static Syntax *hoist_interpolations(Lowering *l, Syntax *syntax, Syntax *bindings)
{
    if (syntax->kind == SYNTAX_INTERPOLATE) {
        Syntax *name = vm_hidden_name(l);
        add(l, bindings, SYNTAX(l, SYNTAX_ASSIGN, name, syntax->children[0]));
        return name;
    }
    if (!syntax->count || syntax->kind == SYNTAX_MACRO_CALL)
        return syntax;
    Syntax *copy = vm_syntax_childless_copy(&l->syntax, syntax);
    for (int i = 0; i < syntax->count; i++)
        add(l, copy, hoist_interpolations(l, syntax->children[i], bindings));
    return copy;
}

// Gives `() -> body`, with each `$x` in it evaluated now.
static Syntax *expand_thunk(Lowering *l, Syntax *call)
{
    Syntax *bindings = empty(l, SYNTAX_BLOCK);
    Syntax *body = hoist_interpolations(l, call->children[0], bindings);
    Syntax *function = SYNTAX(l, SYNTAX_FUNCTION, empty(l, SYNTAX_TUPLE), body);
    return bindings->count ? SYNTAX(l, SYNTAX_LET, bindings, function) : function;
}

// Calls its first argument with the others, where an interpolated string counts as its parts.
static Syntax *expand_call_with_pieces(Lowering *l, Syntax *macro)
{
    Syntax *call = empty(l, SYNTAX_CALL);
    for (int i = 0; i < macro->count; i++) {
        Syntax *argument = macro->children[i];
        bool has_parts = argument->kind == SYNTAX_STRING;
        for (int part = 0; part < (has_parts ? argument->count : 1); part++)
            add(l, call, has_parts ? argument->children[part] : argument);
    }
    return call;
}

static Syntax *expand_unscoped(Lowering *l, Syntax *call)
{
    (void)l;
    Syntax *attempt = call->children[0];
    attempt->children[0]->flags |= SYNTAX_UNSCOPED;
    return attempt;
}

static Syntax *add_dots(Lowering *l, Syntax *syntax)
{
    if (syntax->kind == SYNTAX_INTERPOLATE)
        return syntax->children[0];
    bool is_call = syntax->kind == SYNTAX_CALL, is_chain = syntax->kind == SYNTAX_COMPARISON;
    bool escaped = is_call && syntax->children[0]->kind == SYNTAX_INTERPOLATE;
    Syntax *copy = vm_syntax_childless_copy(&l->syntax, syntax);
    if (is_call && !escaped && !vm_syntax_is_name(syntax->children[0], ":"))
        copy->kind = SYNTAX_BROADCAST;
    if (syntax->kind == SYNTAX_ASSIGN)
        copy->kind = SYNTAX_UPDATE;
    if (copy->kind == SYNTAX_UPDATE || copy->kind == SYNTAX_AND || copy->kind == SYNTAX_OR)
        copy->flags |= SYNTAX_DOTTED;
    for (int i = 0; i < syntax->count; i++) {
        Syntax *child = syntax->children[i];
        bool binds = syntax->kind == SYNTAX_ITERATION || (syntax->kind == SYNTAX_LET && i == 0);
        add(l, copy, binds ? child : add_dots(l, child));
        if (is_chain && i % 2)
            vm_syntax_last(copy)->flags |= SYNTAX_DOTTED;
    }
    return copy;
}

static Syntax *expand_dots(Lowering *l, Syntax *call)
{
    return call->count == 1 ? add_dots(l, call->children[0])
                            : fail(l, call, "`@.` takes one expression");
}

static Syntax *expand_named_tuple(Lowering *l, Syntax *call)
{
    bool in_block = call->count == 1 && call->children[0]->kind == SYNTAX_BLOCK;
    const Syntax *fields = in_block ? call->children[0] : call;
    Syntax *names = empty(l, SYNTAX_TUPLE),
           *types = SYNTAX(l, SYNTAX_CURLY, vm_library_syntax(l, "Tuple"));
    for (int i = 0; i < fields->count; i++) {
        Syntax *field = fields->children[i];
        Syntax *name = field->kind == SYNTAX_DECLARE ? field->children[0] : field;
        if (name->kind != SYNTAX_NAME)
            return fail(l, field, "a field of @NamedTuple is `name` or `name::Type`");
        add(l, names, vm_syntax_text(&l->syntax, name, CORE_SYMBOL, name->name));
        add(l, types, name == field ? vm_library_syntax(l, "Any") : field->children[1]);
    }
    return SYNTAX(l, SYNTAX_CURLY, vm_library_syntax(l, "NamedTuple"), names, types);
}

// Works out each member's value, and leaves the rest to the template `@_enum`.
static Syntax *expand_enum(Lowering *l, Syntax *call)
{
    if (call->count < 2)
        return fail(l, call, "@enum takes a name and at least one member");
    Syntax *type = call->children[0], *base = vm_library_syntax(l, "Int32");
    if (type->kind == SYNTAX_DECLARE) {
        base = type->children[1];
        type = type->children[0];
    }
    bool in_block = call->count == 2 && call->children[1]->kind == SYNTAX_BLOCK;
    const Syntax *members = in_block ? call->children[1] : call;
    Syntax *names = SYNTAX(l, SYNTAX_INDEX, vm_library_syntax(l, "Symbol"));
    Syntax *values = SYNTAX(l, SYNTAX_INDEX, base), *constants = empty(l, SYNTAX_BLOCK);
    Syntax *start = vm_integer_syntax(l, 0);
    int offset = 0;
    for (int i = !in_block; i < members->count; i++, offset++) {
        Syntax *name = members->children[i];
        if (name->kind == SYNTAX_ASSIGN) {
            start = name->children[1];
            name = name->children[0];
            offset = 0;
        }
        if (name->kind != SYNTAX_NAME)
            return fail(l, name, "a member of an @enum is `name` or `name = value`");
        Syntax *value = !offset ? start
                        : vm_syntax_is_literal(start, CORE_INT64)
                            ? vm_integer_syntax(l, (int64_t)(start->literal.bits + offset))
                            : SYNTAX_CALL_OF(l, "+", start, vm_integer_syntax(l, offset));
        add(l, names, vm_syntax_text(&l->syntax, name, CORE_SYMBOL, name->name));
        add(l, values, value);
        Syntax *member = SYNTAX_CALL_OF(l, "_new", type, SYNTAX(l, SYNTAX_CALL, base, value));
        Syntax *constant = SYNTAX(l, SYNTAX_CONST, SYNTAX(l, SYNTAX_ASSIGN, name, member));
        add(l, constants, SYNTAX(l, SYNTAX_GLOBAL, constant));
    }
    Syntax *template = SYNTAX(l, SYNTAX_MACRO_CALL, type, base, names, values, constants);
    template->name = vm_syntax_intern(&l->syntax, "@_enum");
    template->context = CONTEXT_LIBRARY;
    return template;
}

// Takes the defaults out of the struct, and adds constructors that have them as keywords.
static Syntax *expand_kwdef(Lowering *l, Syntax *call)
{
    Syntax *definition = call->count == 1 ? call->children[0] : call;
    if (definition->kind != SYNTAX_STRUCT)
        return fail(l, call, "@kwdef takes the definition of a struct");
    Syntax *members = empty(l, SYNTAX_BLOCK), *keywords = empty(l, SYNTAX_PARAMETERS);
    SyntaxList names = {0};
    for (int i = 0; i < definition->children[1]->count; i++) {
        Syntax *member = definition->children[1]->children[i];
        Syntax *field = member->kind == SYNTAX_CONST ? member->children[0] : member;
        Syntax *initial = field->kind == SYNTAX_ASSIGN ? field->children[1] : NULL;
        field = initial ? field->children[0] : field;
        add(l, members, member->kind == SYNTAX_CONST ? SYNTAX(l, SYNTAX_CONST, field) : field);
        Syntax *name = field->kind == SYNTAX_DECLARE ? field->children[0] : field;
        if (name->kind != SYNTAX_NAME)
            continue;
        PUSH(l, names, name);
        add(l, keywords, initial ? SYNTAX(l, SYNTAX_KEYWORD, name, initial) : name);
    }
    Syntax *plain = vm_syntax_childless_copy(&l->syntax, definition);
    add(l, plain, definition->children[0]);
    add(l, plain, members);

    Syntax *block = SYNTAX(l, SYNTAX_BLOCK, plain), *header = vm_type_header(definition);
    int parameter_count = header->kind == SYNTAX_CURLY ? header->count - 1 : 0;
    for (int applied = 0; names.count && applied <= !!parameter_count; applied++) {
        Syntax *type = parameter_count ? header->children[0] : header;
        type = applied ? SYNTAX(l, SYNTAX_CURLY, type) : type;
        Syntax *signature = SYNTAX(l, SYNTAX_WHERE, SYNTAX(l, SYNTAX_CALL, type, keywords));
        for (int i = 1; applied && i <= parameter_count; i++) {
            add(l, type, vm_type_variable_name(l, header->children[i]));
            add(l, signature, header->children[i]);
        }
        Syntax *body = SYNTAX(l, SYNTAX_CALL, type);
        for (int i = 0; i < names.count; i++)
            add(l, body, names.items[i]);
        add(l, block, SYNTAX(l, SYNTAX_FUNCTION, signature, body));
    }
    return block;
}

static const BuiltinMacro builtin_macros[] = {
    {"@ccall", .lower = vm_lower_ccall_macro},
    {"@cfunction", .lower = vm_lower_cfunction},
    {"GC.@preserve", .lower = vm_lower_preserve},
    {"@isdefined", .lower = vm_lower_isdefined},
    {"@inline", expand_inlining},
    {"@noinline", expand_inlining},
    {"@__LINE__", expand_place},
    {"@__FILE__", expand_place},
    {"@__DIR__", expand_place},
    {"@__dot__", expand_dots},
    {"@enum", expand_enum},
    {"@kwdef", expand_kwdef},
    {"@NamedTuple", expand_named_tuple},
    {"@_call_with_pieces", expand_call_with_pieces},
    {"@_text", expand_text},
    {"@_thunk", expand_thunk},
    {"@_unscoped", expand_unscoped},
};

const BuiltinMacro *vm_find_builtin_macro(const char *name)
{
    for (size_t i = 0; i < sizeof builtin_macros / sizeof *builtin_macros; i++)
        if (vm_same_text(builtin_macros[i].name, name))
            return &builtin_macros[i];
    return NULL;
}
