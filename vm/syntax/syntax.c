// Making syntax trees, asking simple questions of them, and reporting errors in their source.
#include "vm/syntax/syntax.h"

#include <stdarg.h>
#include <stdio.h>
#include <utf8proc.h>

enum { LONGEST_MESSAGE = 600, LONGEST_EXCERPT = 160 };

Syntax *vm_syntax_leaf(SyntaxBuilder *builder, SyntaxKind kind, const Syntax *at)
{
    Syntax *syntax = ARENA_NEW(builder->arena, Syntax, 1);
    syntax->kind = kind;
    syntax->line = at->line;
    syntax->column = at->column;
    return syntax;
}

Syntax *vm_syntax_make(SyntaxBuilder *builder, SyntaxKind kind, const Syntax *at, int count,
                       Syntax *const *children)
{
    Syntax *syntax = vm_syntax_leaf(builder, kind, at);
    for (int i = 0; i < count; i++)
        vm_syntax_add(builder, syntax, children[i]);
    return syntax;
}

Syntax *vm_syntax_childless_copy(SyntaxBuilder *builder, const Syntax *syntax)
{
    Syntax *copy = arena_copy(builder->arena, syntax, sizeof *syntax);
    copy->count = copy->capacity = copy->height = 0;
    return copy;
}

void vm_syntax_add(SyntaxBuilder *builder, Syntax *parent, Syntax *child)
{
    if (child->height >= VM_SYNTAX_TALLEST) {
        vm_syntax_fail(builder, child,
                       "this expression is more than %d operations deep; split it into statements",
                       VM_SYNTAX_TALLEST);
        child = vm_syntax_leaf(builder, SYNTAX_ABSENT, child);
    }
    if (parent->count == parent->capacity)
        parent->children =
            arena_grow(builder->arena, parent->children, &parent->capacity, sizeof child);
    parent->children[parent->count++] = child;
    if (parent->height <= child->height)
        parent->height = child->height + 1;
}

const char *vm_syntax_intern(SyntaxBuilder *builder, const char *text)
{
    return builder->intern(builder->data, text, strlen(text));
}

Syntax *vm_syntax_name(SyntaxBuilder *builder, const Syntax *at, const char *name)
{
    Syntax *syntax = vm_syntax_leaf(builder, SYNTAX_NAME, at);
    syntax->name = vm_syntax_intern(builder, name);
    return syntax;
}

Syntax *vm_syntax_literal(SyntaxBuilder *builder, const Syntax *at, CoreLiteral literal)
{
    Syntax *syntax = vm_syntax_leaf(builder, SYNTAX_LITERAL, at);
    syntax->literal = literal;
    return syntax;
}

Syntax *vm_syntax_text(SyntaxBuilder *builder, const Syntax *at, CoreLiteralKind kind,
                       const char *text)
{
    return vm_syntax_literal(builder, at, (CoreLiteral){kind, {strlen(text)}, text});
}

const char *vm_syntax_path(SyntaxBuilder *builder, const Syntax *syntax)
{
    if (syntax->kind != SYNTAX_FIELD)
        return syntax->kind == SYNTAX_NAME ? syntax->name : NULL;
    const char *prefix = vm_syntax_path(builder, syntax->children[0]);
    if (!prefix)
        return NULL;
    return vm_syntax_intern(builder, arena_format(builder->arena, "%s.%s", prefix, syntax->name));
}

Syntax *vm_syntax_signature_call(Syntax *signature)
{
    while (signature->kind == SYNTAX_WHERE)
        signature = signature->children[0];
    return signature->kind == SYNTAX_DECLARE ? signature->children[0] : signature;
}

bool vm_syntax_mentions(const Syntax *syntax, const char *name)
{
    for (int i = 0; i < syntax->count; i++)
        if (vm_syntax_mentions(syntax->children[i], name))
            return true;
    return syntax->kind == SYNTAX_NAME && syntax->name == name;
}

void vm_syntax_fail(SyntaxBuilder *builder, const Syntax *at, const char *format, ...)
{
    if (builder->error.message)
        return;
    char *message = ARENA_NEW(builder->arena, char, LONGEST_MESSAGE);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, LONGEST_MESSAGE, format, arguments);
    va_end(arguments);
    builder->error = (SyntaxError){message, at->line, at->column, false, builder->source};
}

void vm_syntax_refuse(SyntaxBuilder *builder, const Syntax *at, const char *construct,
                      const char *rewrite)
{
    enum { MOST_REFUSALS = 100 };
    bool is_new = builder->refusals.count < MOST_REFUSALS && !builder->error.message;
    for (int i = 0; is_new && i < builder->refusals.count; i++) {
        const SyntaxError *known = &builder->refusals.items[i];
        is_new = known->source != builder->source || known->line != at->line ||
                 known->column != at->column;
    }
    if (!is_new)
        return;
    const char *message =
        arena_format(builder->arena, "Stillpoint does not support %.200s%s%s", construct,
                     rewrite ? "\ninstead: " : "", rewrite ? rewrite : "");
    LIST_PUSH(builder->arena, builder->refusals,
              (SyntaxError){message, at->line, at->column, false, builder->source});
}

const char *vm_syntax_describe(Arena *arena, const SyntaxError *error, const char *file,
                               const char *text, size_t length, int first_line)
{
    const char *end = text + length;
    text = vm_skip_byte_order_mark(text, length);
    for (int line = first_line; line < error->line && text < end; text++)
        line += *text == '\n';

    // A long line is cut to the part around the column, and what cannot be shown is replaced.
    char excerpt[4 * LONGEST_EXCERPT + 1] = "";
    int first = error->column > LONGEST_EXCERPT ? error->column - LONGEST_EXCERPT / 2 : 1;
    int size = 0, indent = 0;
    for (int column = 1; text < end && *text != '\n' && column < first + LONGEST_EXCERPT;
         column++) {
        int32_t point;
        long width = utf8proc_iterate((const uint8_t *)text, end - text, &point);
        text += width > 0 ? width : 1;
        if (column < first || point == '\r')
            continue;
        point = point == '\t' ? ' ' : point < ' ' || point == 0x7f ? 0xfffd : point;
        size += (int)utf8proc_encode_char(point, (uint8_t *)excerpt + size);
        indent += column < error->column ? utf8proc_charwidth(point) : 0;
    }

    const char *advice = strchrnul(error->message, '\n');
    return arena_format(arena, "%s:%d:%d: %.*s\n%5d | %s\n      | %*s^%s", file, error->line,
                        error->column, (int)(advice - error->message), error->message, error->line,
                        excerpt, indent, "", advice);
}
