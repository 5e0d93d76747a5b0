// From a source to its top-level statements, and from each of those to a lambda.
//
// The whole source, with the files that it includes, is lowered before any of it runs. So a
// refusal comes before the program starts.
#include "vm/lower/lowering.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEEPEST_INCLUDE = 64 };

typedef struct Statement {
    Syntax *syntax;
    const VmSource *source;
} Statement;

typedef LIST_OF(Statement) Statements;

static void gather_source(Lowering *l, Statements *statements, const VmSource *source, int depth);

char *vm_read_source(const char *path, size_t *length)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text = NULL;
    size_t capacity = 0;
    // It stops just past the limit, which is enough for the parser to refuse an endless file.
    for (*length = 0; *length == capacity && *length <= VM_SYNTAX_LARGEST_SOURCE;) {
        char *larger = realloc(text, capacity = capacity ? 2 * capacity : 16384);
        if (!larger)
            break;
        text = larger;
        *length += fread(text + *length, 1, capacity - *length, file);
    }
    int error = errno;
    if (!feof(file) && *length <= VM_SYNTAX_LARGEST_SOURCE) {
        free(text);
        text = NULL;
    }
    fclose(file);
    errno = error;
    return text;
}

// Gives the path that strings and `joinpath` spell, or NULL if it depends on anything else.
static const char *constant_path(Lowering *l, const Syntax *syntax)
{
    if (vm_syntax_is_literal(syntax, CORE_STRING))
        return arena_format(&l->scratch, "%.*s", (int)syntax->literal.bits, syntax->literal.text);
    bool joins = syntax->kind == SYNTAX_CALL && vm_syntax_is_name(syntax->children[0], "joinpath");
    if (!joins && syntax->kind != SYNTAX_STRING)
        return NULL;
    const char *path = "";
    for (int i = joins; i < syntax->count; i++) {
        const char *part = constant_path(l, syntax->children[i]);
        if (!part)
            return NULL;
        bool restarts = joins && (*part == '/' || !*path);
        path = restarts ? part : arena_format(&l->scratch, joins ? "%s/%s" : "%s%s", path, part);
    }
    return path;
}

static void include(Lowering *l, Statements *statements, const Syntax *call, const char *path,
                    int depth)
{
    const VmSource *outer = l->source;
    if (*path != '/')
        path = arena_format(&l->scratch, "%s%s", vm_source_directory(l), path);
    if (depth == DEEPEST_INCLUDE) {
        vm_syntax_fail(&l->syntax, call, "files include one another more than %d deep", depth);
        return;
    }
    VmSource *source = ARENA_NEW(&l->scratch, VmSource, 1);
    char *text = vm_read_source(path, &source->length);
    if (!text) {
        vm_syntax_fail(&l->syntax, call, "cannot read %s: %s", path, strerror(errno));
        return;
    }
    source->file = vm_syntax_intern(&l->syntax, path);
    source->text = arena_copy(&l->scratch, text, source->length);
    source->first_line = 1;
    free(text);
    gather_source(l, statements, source, depth + 1);
    if (!l->syntax.error.message)
        l->syntax.source = l->source = outer;
}

// Notes the globals that a statement declares, and gives whether it has locals of its own.
static bool note_declarations(Lowering *l, Syntax *statement)
{
    Function function = {0};
    l->function = &function;
    l->scope = &function.scope;
    vm_declare_assigned(l, statement);
    l->function = NULL;
    l->scope = NULL;
    return function.scope.variables.count > 0;
}

// A block is split, so that its later statements see the definitions of its earlier ones.
static void gather(Lowering *l, Statements *statements, Syntax *syntax, int depth)
{
    if (vm_syntax_has_failed(&l->syntax, syntax))
        return;
    l->at = syntax;
    l->statement = statements->count + 1;
    bool has_locals = !l->source->in_library && note_declarations(l, syntax);
    const char *path = vm_syntax_is_call(syntax, "include", 1) && !l->source->in_library
                           ? constant_path(l, syntax->children[1])
                           : NULL;
    if (path) {
        include(l, statements, syntax, path, depth);
    } else if (syntax->kind == SYNTAX_BLOCK && syntax->count && !has_locals) {
        for (int i = 0; i < syntax->count; i++)
            gather(l, statements, syntax->children[i], depth);
    } else {
        PUSH(l, *statements, (Statement){syntax, l->source});
    }
}

static void gather_source(Lowering *l, Statements *statements, const VmSource *source, int depth)
{
    l->syntax.source = l->source = source;
    Syntax *block = vm_parse(&l->syntax, source->text, source->length, source->first_line);
    bool expands = !source->in_library || memchr(source->text, '@', source->length);
    for (int i = 0; i < block->count && !l->syntax.error.message; i++) {
        Syntax *statement = block->children[i];
        l->at = statement;
        gather(l, statements, expands ? vm_expand(l, statement) : statement, depth);
    }
}

static const CoreLambda *lower_statement(Lowering *l, const Statement *statement)
{
    l->syntax.source = l->source = statement->source;
    l->at = statement->syntax;
    Function function;
    vm_open_function(l, &function, "top-level scope", NULL);
    function.scope.variables.count = 0;
    vm_declare_assigned(l, statement->syntax);
    return vm_close_function(l, vm_lower_expression(l, statement->syntax));
}

static int by_place(const void *first, const void *second)
{
    const SyntaxError *a = first, *b = second;
    int files = strcmp(((const VmSource *)a->source)->file, ((const VmSource *)b->source)->file);
    return files ? files : a->line != b->line ? a->line - b->line : a->column - b->column;
}

// Gives every refusal in the order of the text, or else the syntax error.
static const char *describe_refusals(Lowering *l)
{
    l->syntax.error.source = l->source;
    if (!l->syntax.refusals.count)
        PUSH(l, l->syntax.refusals, l->syntax.error);
    SyntaxError *all = l->syntax.refusals.items;
    qsort(all, l->syntax.refusals.count, sizeof *all, by_place);
    const char *text = "";
    for (int i = 0; i < l->syntax.refusals.count; i++) {
        const VmSource *in = all[i].source;
        text = arena_format(&l->scratch, "%s%s%s", text, i ? "\nrefused: " : "",
                            vm_syntax_describe(&l->scratch, &all[i], in->file, in->text, in->length,
                                               in->first_line));
    }
    return arena_format(l->front_end->arena, "%s", text);
}

VmLowered vm_lower(VmFrontEnd *front_end, const VmSource *source)
{
    Arena *arena = source->arena ? source->arena : front_end->arena;
    Lowering l = {.front_end = front_end, .result = arena};
    l.syntax = (SyntaxBuilder){&l.scratch, front_end->budget, front_end->intern, front_end->data};
    VmSource outermost = *source;
    outermost.file = vm_syntax_intern(&l.syntax, source->file);
    int import_count = front_end->imports.count;

    Statements statements = {0};
    gather_source(&l, &statements, &outermost, 0);
    VmLowered lowered = {statements.count, ARENA_NEW(arena, const CoreLambda *, statements.count),
                         NULL, false};
    for (int i = 0; i < statements.count && !l.syntax.error.message; i++) {
        l.statement = i + 1;
        lowered.statements[i] = lower_statement(&l, &statements.items[i]);
        // After a refusal, an error may only come of the construct that was skipped.
        if (l.syntax.refusals.count)
            l.syntax.error = (SyntaxError){0};
    }
    vm_refuse_missing_names(&l);

    if (l.syntax.error.message || l.syntax.refusals.count) {
        lowered = (VmLowered){.refusal = describe_refusals(&l),
                              .incomplete = l.syntax.error.incomplete && l.source == &outermost};
        front_end->imports.count = import_count;
    }
    arena_free(&l.scratch);
    return lowered;
}
