// Expanding macros. Most are templates in the library, which docs/library.md describes.
//
// Each name that a template introduces gets the expansion's number as its context, so it can
// neither see nor hide the caller's variables, and as a global it means the library's name.
#include "vm/lower/lowering.h"

// The nodes that templates may make from one source: arguments that are used twice can double.
enum { MOST_EXPANDED = 4 << 20 };

typedef struct Match {
    const char *name;
    Syntax *const *values;
    int count;
} Match;

typedef struct Expansion {
    const Syntax *call;
    int context;
    LIST_OF(Match) matches;
} Expansion;

static Syntax *substitute(Lowering *l, const Expansion *expansion, Syntax *template);

static bool match_list(Lowering *l, Expansion *expansion, Syntax *const *patterns,
                       int pattern_count, Syntax *const *items, int count);

static bool match(Lowering *l, Expansion *expansion, const Syntax *pattern, Syntax *const *item)
{
    const Syntax *syntax = *item;
    if (pattern->kind == SYNTAX_BLOCK && pattern->count == 1)
        pattern = pattern->children[0];
    if (pattern->kind == SYNTAX_NAME && !vm_syntax_is_operator(pattern->name)) {
        PUSH(l, expansion->matches, (Match){pattern->name, item, 1});
        return syntax->kind != SYNTAX_KEYWORD && syntax->kind != SYNTAX_PARAMETERS &&
               syntax->kind != SYNTAX_SPLAT;
    }
    if (pattern->kind == SYNTAX_LITERAL)
        return vm_syntax_is_literal(syntax, pattern->literal.kind) &&
               syntax->literal.bits == pattern->literal.bits &&
               syntax->literal.text == pattern->literal.text;
    // A macro's signature is parsed as a call, which takes `(name = value)` for a keyword.
    SyntaxKind kind = pattern->kind == SYNTAX_KEYWORD && pattern->flags & SYNTAX_PARENTHESIZED
                          ? SYNTAX_ASSIGN
                          : pattern->kind;
    return kind == syntax->kind && pattern->name == syntax->name &&
           (pattern->flags & SYNTAX_DOTTED) == (syntax->flags & SYNTAX_DOTTED) &&
           match_list(l, expansion, pattern->children, pattern->count, syntax->children,
                      syntax->count);
}

static bool match_list(Lowering *l, Expansion *expansion, Syntax *const *patterns,
                       int pattern_count, Syntax *const *items, int count)
{
    for (int i = 0; i < pattern_count; i++) {
        if (patterns[i]->kind == SYNTAX_SPLAT) {
            const char *name = patterns[i]->children[0]->name;
            PUSH(l, expansion->matches, (Match){name, i < count ? items + i : NULL, count - i});
            return true;
        }
        if (i == count || !match(l, expansion, patterns[i], items + i))
            return false;
    }
    return pattern_count == count;
}

static const Match *find_match(const Expansion *expansion, const Syntax *name)
{
    for (int i = expansion->matches.count - 1; name->kind == SYNTAX_NAME && i >= 0; i--)
        if (expansion->matches.items[i].name == name->name)
            return &expansion->matches.items[i];
    return NULL;
}

// The parameters after the semicolon take `name=value` from anywhere among the arguments.
static bool match_arguments(Lowering *l, Expansion *expansion, const Syntax *signature)
{
    const Syntax *options = vm_syntax_parameters(signature), *call = expansion->call;
    for (int i = 0; options && i < options->count; i++) {
        Syntax **option = options->children[i]->children;
        option[1] = substitute(l, expansion, option[1]);
        PUSH(l, expansion->matches, (Match){option[0]->name, option + 1, 1});
    }
    SyntaxList positional = {0};
    for (int i = 0; i < call->count; i++) {
        Syntax *argument = call->children[i];
        if (argument->kind == SYNTAX_ASSIGN && find_match(expansion, argument->children[0]))
            PUSH(l, expansion->matches,
                 (Match){argument->children[0]->name, argument->children + 1, 1});
        else
            PUSH(l, positional, argument);
    }
    return match_list(l, expansion, signature->children + 1, signature->count - 1 - !!options,
                      positional.items, positional.count);
}

static void splice(Lowering *l, Syntax *list, const Match *match)
{
    for (int i = 0; i < match->count; i++) {
        Syntax *item = match->values[i];
        if (list->kind == SYNTAX_CALL && item->kind == SYNTAX_ASSIGN)
            item = vm_syntax_make(&l->syntax, SYNTAX_KEYWORD, item, 2, item->children);
        vm_syntax_add(&l->syntax, list, item);
    }
}

static Syntax *substitute(Lowering *l, const Expansion *expansion, Syntax *template)
{
    const Match *found = find_match(expansion, template);
    if (found && found->count == 1)
        return found->values[0];
    Syntax *copy = vm_syntax_childless_copy(&l->syntax, template);
    copy->line = expansion->call->line;
    copy->column = expansion->call->column;
    bool shared = template->kind == SYNTAX_NAME && !strncmp(template->name, "__", 2);
    copy->context = shared ? CONTEXT_SHARED : expansion->context;
    for (int i = 0; i < template->count; i++) {
        Syntax *child = template->children[i];
        bool passes_option = template->kind == SYNTAX_MACRO_CALL && child->kind == SYNTAX_ASSIGN &&
                             find_match(expansion, child->children[0]);
        if (passes_option)
            vm_syntax_add(&l->syntax, copy,
                          SYNTAX(l, SYNTAX_ASSIGN, child->children[0],
                                 substitute(l, expansion, child->children[1])));
        else if (child->kind == SYNTAX_SPLAT && (found = find_match(expansion, child->children[0])))
            splice(l, copy, found);
        else if (template->kind == SYNTAX_KEYWORD && i == 0)
            vm_syntax_add(&l->syntax, copy, child);
        else
            vm_syntax_add(&l->syntax, copy, substitute(l, expansion, child));
    }
    return copy;
}

static Syntax *expand_template(Lowering *l, Syntax *call, const char *name)
{
    VmSource source;
    for (int i = 0; l->front_end->library_source(l->front_end->data, name, i, &source); i++) {
        Syntax *block = vm_parse(&l->syntax, source.text, source.length, source.first_line);
        if (l->syntax.error.message)
            break;
        Syntax **macro = block->children[0]->children;
        Expansion expansion = {.call = call, .context = ++l->context_count};
        if (match_arguments(l, &expansion, macro[0]))
            return substitute(l, &expansion,
                              macro[1]->count == 1 ? macro[1]->children[0] : macro[1]);
    }
    vm_syntax_fail(&l->syntax, call, "`%s` does not take these arguments", call->name);
    return call;
}

// The tree is copied, since one argument may stand in several places, once as its own text.
static Syntax *expand_children(Lowering *l, Syntax *syntax)
{
    Syntax *copy = NULL;
    for (int i = 0; i < syntax->count; i++) {
        Syntax *child = vm_expand(l, syntax->children[i]);
        if (!copy && child != syntax->children[i]) {
            copy = vm_syntax_childless_copy(&l->syntax, syntax);
            for (int j = 0; j < i; j++)
                vm_syntax_add(&l->syntax, copy, syntax->children[j]);
        }
        if (copy)
            vm_syntax_add(&l->syntax, copy, child);
    }
    return copy ? copy : syntax;
}

static Syntax *expand_call(Lowering *l, Syntax *call)
{
    const char *name = vm_macro_name(l, call);
    if (!name) // It has been refused, and its arguments may hold more to refuse.
        return expand_children(
            l, vm_syntax_make(&l->syntax, SYNTAX_BLOCK, call, call->count, call->children));
    l->at = call;
    const BuiltinMacro *builtin = vm_find_builtin_macro(name);
    if (!builtin)
        return vm_expand(l, expand_template(l, call, name));
    Syntax *named = vm_syntax_make(&l->syntax, call->kind, call, call->count, call->children);
    named->name = name;
    named->context = call->context;
    return builtin->expand ? vm_expand(l, builtin->expand(l, named)) : expand_children(l, named);
}

Syntax *vm_expand(Lowering *l, Syntax *syntax)
{
    l->expansion_size += l->context_count > 0;
    if (l->expansion_depth > 2 * VM_SYNTAX_TALLEST ||
        l->expansion_size > MOST_EXPANDED + (long)l->source->length)
        vm_syntax_fail(&l->syntax, syntax, "the macros here expand to too much code");
    if (vm_syntax_has_failed(&l->syntax, syntax))
        return syntax;
    if (syntax->kind == SYNTAX_MACRO) {
        vm_refuse_construct(l, syntax, "defining macros",
                            "write a function, and pass it code as a closure");
        return vm_syntax_leaf(&l->syntax, SYNTAX_BLOCK, syntax);
    }
    if (syntax->kind == SYNTAX_FUNCTION)
        vm_note_signature(l, syntax);
    if (syntax->kind == SYNTAX_USING || syntax->kind == SYNTAX_IMPORT)
        vm_import(l, syntax);
    if (syntax->kind == SYNTAX_CONST && vm_alias_module(l, syntax))
        *syntax = (Syntax){.kind = SYNTAX_BLOCK, .line = syntax->line, .column = syntax->column};
    l->expansion_depth++;
    syntax =
        syntax->kind == SYNTAX_MACRO_CALL ? expand_call(l, syntax) : expand_children(l, syntax);
    l->expansion_depth--;
    return syntax;
}
