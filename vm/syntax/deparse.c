// Writing a tree back as text, in the form that Julia gives it in `@show`, `@assert` and `@test`.
//
// That form is not the source: spacing is normalised, `?:` becomes `if`, and each statement of a
// block has its place in a comment.
#include "support/decimal.h"
#include "vm/syntax/parser.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct Writer {
    Arena *arena;
    const char *file;
    LIST_OF(char) text;
    int indent;
} Writer;

static void write_syntax(Writer *writer, const Syntax *syntax, Precedence outer);

static void write_text(Writer *writer, const char *text)
{
    for (; *text; text++)
        LIST_PUSH(writer->arena, writer->text, *text);
}

#define WRITE(writer, ...) write_text(writer, arena_format((writer)->arena, __VA_ARGS__))

static void write_part(Writer *writer, const char *before, const Syntax *syntax, const char *after)
{
    write_text(writer, before);
    write_syntax(writer, syntax, PRECEDENCE_NONE);
    write_text(writer, after);
}

static void write_escaped(Writer *writer, const char *text, size_t length, char quote)
{
    static const char meanings[] = "\a\b\033\f\n\r\t\v\\", letters[] = "abefnrtv\\";
    for (size_t i = 0; i < length; i++) {
        char byte = text[i], escape[8] = {byte};
        const char *simple = byte ? strchr(meanings, byte) : NULL;
        if (simple || byte == quote || (byte == '$' && quote == '"'))
            snprintf(escape, sizeof escape, "\\%c", simple ? letters[simple - meanings] : byte);
        else if ((uint8_t)byte < ' ' || byte == 0x7f)
            snprintf(escape, sizeof escape, byte ? "\\x%02x" : "\\%d", (uint8_t)byte);
        write_text(writer, escape);
    }
}

// Writes a float as the library prints it, but a Float32 always has an exponent, after an `f`.
static void write_float(Writer *writer, const CoreLiteral *literal)
{
    bool single = literal->kind == CORE_FLOAT32;
    char text[LONGEST_NUMBER + 1] = "";
    format_float(text, single ? literal->narrow : literal->wide, single, false);
    char *exponent = strchr(text, 'e');
    if (single && exponent)
        *exponent = 'f';
    WRITE(writer, "%s%s", text, single && !exponent ? "f0" : "");
}

static void write_literal(Writer *writer, const CoreLiteral *literal)
{
    switch (literal->kind) {
    case CORE_NOTHING:
    case CORE_BOOL:
        write_text(writer, !literal->kind ? "nothing" : literal->bits ? "true" : "false");
        break;
    case CORE_INT64:
        WRITE(writer, "%" PRId64, (int64_t)literal->bits);
        break;
    case CORE_FLOAT32:
    case CORE_FLOAT64:
        write_float(writer, literal);
        break;
    case CORE_CHAR: {
        char bytes[5] = "";
        for (int i = 0; i < 4; i++)
            bytes[i] = (char)(literal->bits >> (24 - 8 * i));
        write_text(writer, "'");
        write_escaped(writer, bytes, 1 + strlen(bytes + 1), '\'');
        write_text(writer, "'");
        break;
    }
    case CORE_STRING:
        write_text(writer, "\"");
        write_escaped(writer, literal->text, literal->bits, '"');
        write_text(writer, "\"");
        break;
    case CORE_SYMBOL: {
        bool wrap = vm_same_text(literal->text, "==") || vm_same_text(literal->text, "=");
        WRITE(writer, wrap ? ":(%s)" : ":%s", literal->text);
        break;
    }
    default:
        WRITE(writer, "0x%0*" PRIx64, 2 << (literal->kind - CORE_UINT8), literal->bits);
    }
}

static void write_list(Writer *writer, const char *open, const Syntax *list, int first,
                       const char *close)
{
    const char *separator = list->kind == SYNTAX_CONCATENATION ? "; " : ", ";
    write_text(writer, open);
    for (int i = first; i < list->count; i++) {
        bool follows = i > first && list->children[i]->kind != SYNTAX_PARAMETERS;
        write_part(writer, follows ? separator : "", list->children[i], "");
    }
    write_text(writer, close);
}

// Writes what a call, an index or a field applies to.
static void write_head(Writer *writer, const Syntax *head)
{
    bool plain = head->kind == SYNTAX_NAME
                     ? !vm_syntax_is_operator(head->name)
                     : head->kind <= SYNTAX_LITERAL || head->kind == SYNTAX_FIELD ||
                           head->kind == SYNTAX_CURLY;
    write_part(writer, plain ? "" : "(", head, plain ? "" : ")");
}

static void write_line(Writer *writer, const char *text)
{
    WRITE(writer, "\n%*s%s", writer->indent, "", text);
}

static void write_body(Writer *writer, const Syntax *body, bool places)
{
    bool is_block = body->kind == SYNTAX_BLOCK;
    writer->indent += 4;
    for (int i = 0; i < (is_block ? body->count : 1); i++) {
        const Syntax *statement = is_block ? body->children[i] : body;
        if (places)
            WRITE(writer, "\n%*s#= %s:%d =#", writer->indent, "", writer->file, statement->line);
        write_line(writer, "");
        write_syntax(writer, statement, PRECEDENCE_NONE);
    }
    writer->indent -= 4;
}

// Writes a keyword, what follows it on its line, and its blocks.
static void write_construct(Writer *writer, const Syntax *syntax)
{
    Syntax *const *parts = syntax->children;
    switch (syntax->kind) {
    case SYNTAX_BLOCK:
        write_text(writer, "begin");
        write_body(writer, syntax, true);
        break;
    case SYNTAX_TRY:
        write_text(writer, "try");
        for (int i = 0; i < syntax->count; i++) {
            if (i == 1 || parts[i]->kind == SYNTAX_ABSENT)
                continue;
            if (i)
                write_line(writer, i == 2 ? "catch" : i == 3 ? "else" : "finally");
            if (i == 2 && parts[1]->kind != SYNTAX_ABSENT)
                write_part(writer, " ", parts[1], "");
            write_body(writer, parts[i], true);
        }
        break;
    default:
        WRITE(writer, "%s ", syntax->kind == SYNTAX_IF ? "if" : syntax->name);
        if (syntax->kind == SYNTAX_LET)
            write_list(writer, "", parts[0], 0, "");
        else
            write_syntax(writer, parts[0], PRECEDENCE_NONE);
        for (int i = 1; i < syntax->count && parts[i]->kind != SYNTAX_ABSENT; i++) {
            if (i == 2)
                write_line(writer, "else");
            write_body(writer, parts[i], parts[i]->kind == SYNTAX_BLOCK);
        }
    }
    write_line(writer, "end");
}

static void write_infix(Writer *writer, const Syntax *syntax, int first, const char *separator,
                        Precedence own, Precedence outer)
{
    write_text(writer, own <= outer ? "(" : "");
    for (int i = first; i < syntax->count; i++) {
        const Syntax *operand = syntax->children[i];
        bool negative = operand->kind == SYNTAX_LITERAL && operand->literal.bits >> 63;
        bool prefixed = operand->kind == SYNTAX_CALL && operand->count == 2 &&
                        operand->children[0]->kind == SYNTAX_NAME &&
                        vm_syntax_is_operator(operand->children[0]->name);
        write_text(writer, i > first ? separator : "");
        if (own == PRECEDENCE_POWER && i == first && (negative || prefixed))
            write_part(writer, "(", operand, ")");
        else
            write_syntax(writer, operand, own);
    }
    write_text(writer, own <= outer ? ")" : "");
}

static void write_call(Writer *writer, const Syntax *call, Precedence outer)
{
    Syntax *const *parts = call->children;
    const char *name = parts[0]->kind == SYNTAX_NAME ? parts[0]->name : "_";
    const char *dot = call->kind == SYNTAX_BROADCAST ? "." : "";
    const Operator *found = vm_lexer_operator(name, name + strlen(name));
    bool is_word = vm_same_text(name, "in") || vm_same_text(name, "isa");
    Precedence own = found ? found->precedence : is_word ? PRECEDENCE_COMPARISON : PRECEDENCE_NONE;
    for (int i = 1; i < call->count; i++)
        if (parts[i]->kind == SYNTAX_SPLAT || parts[i]->kind == SYNTAX_PARAMETERS)
            own = PRECEDENCE_NONE;

    if (vm_syntax_is_call(call, "*", 2) && parts[1]->kind == SYNTAX_LITERAL &&
        (parts[1]->literal.kind == CORE_INT64 || parts[1]->literal.kind == CORE_FLOAT64) &&
        parts[2]->kind == SYNTAX_NAME && !strchr("eEf", parts[2]->name[0])) {
        write_infix(writer, call, 1, "", own, outer);
    } else if (found && call->count == 2 && (found->traits & OPERATOR_PREFIX || name[1] == ':')) {
        bool plain = (!parts[1]->count && !*dot) || name[1] == ':';
        WRITE(writer, "%s%s%s", dot, name, plain ? "" : "(");
        write_syntax(writer, parts[1], name[1] == ':' ? PRECEDENCE_NONE : found->precedence);
        write_text(writer, plain ? "" : ")");
    } else if (own && call->count > 2) {
        const char *format = own == PRECEDENCE_COLON ? "%s%s" : " %s%s ";
        write_infix(writer, call, 1, arena_format(writer->arena, format, dot, name), own, outer);
    } else {
        write_head(writer, parts[0]);
        write_list(writer, *dot ? ".(" : "(", call, 1, ")");
    }
}

static void write_generator(Writer *writer, const char *open, const Syntax *generator,
                            const char *close)
{
    write_part(writer, open, generator->children[0], "");
    for (int i = 1; i < generator->count; i += 2) {
        write_part(writer, " for ", generator->children[i], "");
        if (generator->children[i + 1]->kind != SYNTAX_ABSENT)
            write_part(writer, " if ", generator->children[i + 1], "");
    }
    write_text(writer, close);
}

static void write_function(Writer *writer, const Syntax *function)
{
    const Syntax *signature = function->children[0];
    bool anonymous = signature->kind == SYNTAX_TUPLE;
    bool lone = anonymous && signature->count == 1 && signature->children[0]->kind == SYNTAX_NAME;
    write_part(writer, anonymous ? "(" : "", lone ? signature->children[0] : signature,
               anonymous ? "->begin" : " = begin");
    writer->indent += 8;
    write_body(writer, function->children[1], true);
    write_line(writer, anonymous ? "end)" : "end");
    writer->indent -= 8;
}

static void write_macro_call(Writer *writer, const Syntax *call)
{
    const char *suffix = strstr(call->name, "_str");
    if (suffix && !suffix[4] && call->count == 1 &&
        vm_syntax_is_literal(call->children[0], CORE_STRING)) {
        const CoreLiteral *text = &call->children[0]->literal;
        WRITE(writer, "%.*s\"%.*s\"", (int)(suffix - call->name - 1), call->name + 1,
              (int)text->bits, text->text);
        return;
    }
    WRITE(writer, "#= %s:%d =# %s", writer->file, call->line, call->name);
    write_list(writer, "(", call, 0, ")");
}

static void write_syntax(Writer *writer, const Syntax *syntax, Precedence outer)
{
    Syntax *const *parts = syntax->children;
    const char *dot = syntax->flags & SYNTAX_DOTTED ? "." : "";
    switch (syntax->kind) {
    case SYNTAX_ABSENT:
        break;
    case SYNTAX_LITERAL:
        write_literal(writer, &syntax->literal);
        break;
    case SYNTAX_NAME:
        WRITE(writer, "%s%s", dot, syntax->name);
        break;
    case SYNTAX_STRING:
        write_text(writer, "\"");
        for (int i = 0; i < syntax->count; i++) {
            if (vm_syntax_is_literal(parts[i], CORE_STRING))
                write_escaped(writer, parts[i]->literal.text, parts[i]->literal.bits, '"');
            else
                write_part(writer, "$(", parts[i], ")");
        }
        write_text(writer, "\"");
        break;
    case SYNTAX_CALL:
    case SYNTAX_BROADCAST:
        write_call(writer, syntax, outer);
        break;
    case SYNTAX_PARAMETERS:
        write_list(writer, "; ", syntax, 0, "");
        break;
    case SYNTAX_SPLAT:
        write_part(writer, "", parts[0], "...");
        break;
    case SYNTAX_FIELD:
        write_head(writer, parts[0]);
        WRITE(writer, vm_syntax_is_operator(syntax->name) ? ".:%s" : ".%s", syntax->name);
        break;
    case SYNTAX_INDEX:
        write_head(writer, parts[0]);
        write_list(writer, "[", syntax, 1, "]");
        break;
    case SYNTAX_CURLY:
        write_head(writer, parts[0]);
        write_list(writer, "{", syntax, 1, "}");
        break;
    case SYNTAX_TUPLE:
        write_list(writer, "(", syntax, 0,
                   syntax->count == 1 && !vm_syntax_parameters(syntax) ? ",)" : ")");
        break;
    case SYNTAX_VECTOR:
        write_list(writer, "[", syntax, 0, "]");
        break;
    case SYNTAX_CONCATENATION:
        write_syntax(writer, parts[0], PRECEDENCE_NONE);
        write_list(writer, "[", syntax, 1, syntax->count == 2 ? ";]" : "]");
        break;
    case SYNTAX_COMPREHENSION:
        write_syntax(writer, parts[0], PRECEDENCE_NONE);
        write_generator(writer, "[", parts[1], "]");
        break;
    case SYNTAX_GENERATOR:
        write_generator(writer, "(", syntax, ")");
        break;
    case SYNTAX_ITERATION:
        write_list(writer, "", syntax, 0, "");
        break;
    case SYNTAX_KEYWORD:
    case SYNTAX_ASSIGN:
    case SYNTAX_UPDATE:
        write_infix(writer, syntax, 0,
                    arena_format(writer->arena, " %s%s= ", dot, syntax->name ? syntax->name : ""),
                    PRECEDENCE_ASSIGNMENT, outer);
        break;
    case SYNTAX_AND:
    case SYNTAX_OR:
        write_infix(writer, syntax, 0, arena_format(writer->arena, " %s%s ", dot, syntax->name),
                    syntax->kind == SYNTAX_AND ? PRECEDENCE_AND : PRECEDENCE_OR, outer);
        break;
    case SYNTAX_COMPARISON:
        write_infix(writer, syntax, 0, " ", PRECEDENCE_COMPARISON, outer);
        break;
    case SYNTAX_DECLARE:
        write_infix(writer, syntax, 0, "::", PRECEDENCE_DECLARATION, outer);
        break;
    case SYNTAX_WHERE:
        write_part(writer, "", parts[0], " where ");
        write_list(writer, syntax->count > 2 ? "{" : "", syntax, 1, syntax->count > 2 ? "}" : "");
        break;
    case SYNTAX_FUNCTION:
        write_function(writer, syntax);
        break;
    case SYNTAX_MACRO_CALL:
        write_macro_call(writer, syntax);
        break;
    case SYNTAX_BLOCK:
    case SYNTAX_IF:
    case SYNTAX_WHILE:
    case SYNTAX_FOR:
    case SYNTAX_LET:
    case SYNTAX_TRY:
        write_construct(writer, syntax);
        break;
    default:
        write_text(writer, syntax->name ? syntax->name : "using");
        write_list(writer, syntax->count && syntax->kind != SYNTAX_INTERPOLATE ? " " : "", syntax,
                   0, "");
    }
}

const char *vm_deparse(Arena *arena, const Syntax *syntax, const char *file)
{
    Writer writer = {.arena = arena, .file = file};
    write_syntax(&writer, syntax, PRECEDENCE_NONE);
    LIST_PUSH(arena, writer.text, 0);
    return writer.text.items;
}
