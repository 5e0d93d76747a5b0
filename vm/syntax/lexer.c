// Cutting text into tokens.
//
// The text is checked to be UTF-8 before anything else, so decoding cannot fail later. It need not
// end with a NUL. The tables hold no pointers, so loading them costs no relocations.
#include "vm/syntax/parser.h"

#include <stdlib.h>
#include <utf8proc.h>

// clang-format off
#define INFIX(text, precedence)    {text, PRECEDENCE_##precedence, 0}
#define UPDATING(text, precedence) {text, PRECEDENCE_##precedence, OPERATOR_UPDATES}
#define SYNTAX(text, precedence)   {text, PRECEDENCE_##precedence, OPERATOR_SYNTAX}
#define SIGN(text)                 {text, PRECEDENCE_PLUS, OPERATOR_PREFIX | OPERATOR_UPDATES}
#define PREFIX(text)               {text, PRECEDENCE_NONE, OPERATOR_PREFIX}

// The first match wins, so an operator comes before those that it starts with.
static const Operator operators[] = {
    INFIX("===", COMPARISON), INFIX("==", COMPARISON), INFIX("=>", PAIR), SYNTAX("=", ASSIGNMENT),
    SYNTAX("::", DECLARATION), INFIX(":", COLON), SYNTAX("...", NONE), INFIX("..", COLON),
    INFIX("++", PLUS), SIGN("+"), INFIX("-->", ARROW), SYNTAX("->", NONE), SIGN("-"),
    UPDATING("*", TIMES), UPDATING("//", RATIONAL), UPDATING("/", TIMES), UPDATING("\\", TIMES),
    UPDATING("%", TIMES), UPDATING("^", POWER), SYNTAX("?", CONDITIONAL), SYNTAX("$", NONE),
    INFIX("<:", COMPARISON), INFIX("<=", COMPARISON), UPDATING("<<", SHIFT),
    INFIX("<|", PIPE_LEFT), INFIX("<", COMPARISON), INFIX(">:", COMPARISON),
    INFIX(">=", COMPARISON), UPDATING(">>>", SHIFT), UPDATING(">>", SHIFT), INFIX(">", COMPARISON),
    INFIX("!==", COMPARISON), INFIX("!=", COMPARISON), PREFIX("!"), PREFIX("~"),
    SYNTAX("&&", AND), UPDATING("&", TIMES), SYNTAX("||", OR), INFIX("|>", PIPE_RIGHT),
    UPDATING("|", PLUS),
    INFIX("≤", COMPARISON), INFIX("≥", COMPARISON), INFIX("≠", COMPARISON), INFIX("≡", COMPARISON),
    INFIX("≢", COMPARISON), INFIX("∈", COMPARISON), INFIX("∉", COMPARISON), INFIX("∋", COMPARISON),
    INFIX("∌", COMPARISON), INFIX("⊆", COMPARISON), INFIX("⊈", COMPARISON), INFIX("⊂", COMPARISON),
    INFIX("⊊", COMPARISON), INFIX("⊇", COMPARISON), INFIX("⊉", COMPARISON), INFIX("⊃", COMPARISON),
    INFIX("⊋", COMPARISON), INFIX("≈", COMPARISON), INFIX("≉", COMPARISON), INFIX("≺", COMPARISON),
    INFIX("≻", COMPARISON), INFIX("≅", COMPARISON), INFIX("⟂", COMPARISON), INFIX("∥", COMPARISON),
    INFIX("→", ARROW), INFIX("←", ARROW), INFIX("↔", ARROW), INFIX("⇒", ARROW),
    INFIX("∪", PLUS), UPDATING("⊻", PLUS), INFIX("⊕", PLUS), INFIX("⊖", PLUS), INFIX("∨", PLUS),
    INFIX("⊽", PLUS), INFIX("⊞", PLUS), {"±", PRECEDENCE_PLUS, OPERATOR_PREFIX},
    UPDATING("÷", TIMES), INFIX("∘", TIMES), INFIX("×", TIMES), INFIX("⋅", TIMES),
    INFIX("∩", TIMES), INFIX("∧", TIMES), INFIX("⊗", TIMES), INFIX("⊙", TIMES), INFIX("⊘", TIMES),
    INFIX("⊼", TIMES), INFIX("∗", TIMES), INFIX("↑", POWER), INFIX("↓", POWER),
    PREFIX("√"), PREFIX("∛"), PREFIX("∜"), PREFIX("¬"),
};
// clang-format on

// In the order of the alphabet.
static const char keywords[][11] = {
    "baremodule", "begin",  "break",   "catch", "const",    "continue", "do",  "else",   "elseif",
    "end",        "export", "finally", "for",   "function", "global",   "if",  "import", "let",
    "local",      "macro",  "module",  "quote", "return",   "struct",   "try", "using",  "while"};

const Operator *vm_lexer_operator(const char *text, const char *end)
{
    for (const Operator *o = operators; o < operators + sizeof operators / sizeof *o; o++) {
        if (o->text[0] != text[0])
            continue;
        size_t length = strlen(o->text);
        if (length <= (size_t)(end - text) && !memcmp(o->text, text, length))
            return o;
    }
    return NULL;
}

bool vm_syntax_is_operator(const char *name)
{
    return vm_lexer_operator(name, name + strlen(name)) != NULL;
}

Syntax vm_lexer_place(Parser *parser, const char *position)
{
    int line = parser->line, column = parser->column;
    for (const char *next = parser->counted; next < position; next++) {
        line += *next == '\n';
        column = *next == '\n' ? 1 : column + ((*next & 0xc0) != 0x80);
    }
    parser->counted = position;
    parser->line = line;
    parser->column = column;
    return (Syntax){.line = line, .column = column};
}

void vm_parser_fail(Parser *parser, const Syntax *at, const char *message)
{
    vm_syntax_fail(parser->builder, at, "syntax error: %s", message);
    parser->token.kind = TOKEN_END;
    parser->token.precedence = PRECEDENCE_NONE;
}

// At the end of the text, the place that helps is that of the bracket or block left open.
void vm_parser_unexpected(Parser *parser, const char *wanted, const Syntax *opening)
{
    const Token *token = &parser->token;
    Arena *arena = parser->builder->arena;
    if (token->kind == TOKEN_END && !parser->builder->error.message) {
        const char *format = opening ? "this is never closed: expected" : "the text ends: expected";
        vm_parser_fail(parser, opening ? opening : &token->syntax,
                       arena_format(arena, "%s %s", format, wanted));
        parser->builder->error.incomplete = true;
        return;
    }
    int length = (int)(parser->cursor - token->start);
    const char *found = token->kind == '\n' ? "the end of the line"
                                            : arena_format(arena, "`%.*s`", length, token->start);
    vm_parser_fail(parser, &token->syntax,
                   arena_format(arena, "expected %s, found %s", wanted, found));
}

static int decode(const Parser *parser, int32_t *point)
{
    return (int)utf8proc_iterate((const uint8_t *)parser->cursor, parser->end - parser->cursor,
                                 point);
}

static bool is_unicode_name_part(int32_t point, bool first)
{
    switch (utf8proc_category(point)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL:
    case UTF8PROC_CATEGORY_SC:
        return true;
    case UTF8PROC_CATEGORY_SO:
        return !(point >= L'←' && point <= L'⇿') && point != 0xfffd && point != L'¦';
    case UTF8PROC_CATEGORY_SM:
        return point == L'∂' || point == L'∅' || point == L'∆' || point == L'∇' || point == L'∏' ||
               point == L'∑' || point == L'∞' || point == L'∫' || point == L'⊤' || point == L'⊥' ||
               (point >= L'⁺' && point <= L'₎');
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ME:
    case UTF8PROC_CATEGORY_ND:
    case UTF8PROC_CATEGORY_NO:
    case UTF8PROC_CATEGORY_PC:
    case UTF8PROC_CATEGORY_SK:
        return !first;
    default:
        return !first && point >= L'′' && point <= L'‷';
    }
}

// Julia takes the micro sign and the open e for the Greek letters that they look like.
static int32_t fold_lookalike(int32_t point, void *unused)
{
    (void)unused;
    return point == 0xb5 ? 0x3bc : point == 0x25b ? 0x3b5 : point;
}

const char *vm_lexer_name(Parser *parser)
{
    SyntaxBuilder *builder = parser->builder;
    const char *start = parser->cursor;
    bool ascii = true;
    for (int byte; (byte = byte_at(parser, 0)) >= 0;) {
        bool first = parser->cursor == start;
        if (byte >= 0x80) {
            int32_t point;
            int width = decode(parser, &point);
            if (!is_unicode_name_part(point, first))
                break;
            parser->cursor += width;
            ascii = false;
        } else if (((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_' ||
                   (!first && (is_digit(byte) || (byte == '!' && byte_at(parser, 1) != '=')))) {
            parser->cursor++;
        } else {
            break;
        }
    }
    long length = parser->cursor - start;
    if (ascii)
        return length ? builder->intern(builder->data, start, (size_t)length) : NULL;
    uint8_t *composed = NULL;
    while (utf8proc_map_custom((const uint8_t *)start, length, &composed,
                               UTF8PROC_STABLE | UTF8PROC_COMPOSE, fold_lookalike, NULL) < 0)
        budget_draw_on_reserve();
    const char *name = vm_syntax_intern(builder, (char *)composed);
    free(composed);
    return name;
}

static void classify_name(Token *token)
{
    const char *name = token->syntax.name;
    token->kind = TOKEN_NAME;
    if (vm_same_text(name, "true") || vm_same_text(name, "false")) {
        token->kind = TOKEN_NUMBER;
        token->syntax.literal = (CoreLiteral){.kind = CORE_BOOL, .bits = name[0] == 't'};
    }
    if (vm_same_text(name, "in") || vm_same_text(name, "isa"))
        token->precedence = PRECEDENCE_COMPARISON;
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords && keywords[i][0] <= name[0]; i++)
        if (vm_same_text(keywords[i], name))
            token->kind = TOKEN_KEYWORD;
}

static bool lex_operator(Parser *parser)
{
    Token *token = &parser->token;
    const char *start = parser->cursor;
    bool dotted = *start == '.' && byte_at(parser, 1) > 0 && !strchr(".:$?", start[1]);
    start += dotted;
    bool unicode_minus = parser->end - start >= 3 && !memcmp(start, "−", 3);
    const Operator *found =
        unicode_minus ? vm_lexer_operator("-", &"-"[1]) : vm_lexer_operator(start, parser->end);
    if (!found)
        return false;
    parser->cursor = start + (unicode_minus ? 3 : strlen(found->text));
    token->kind = TOKEN_OPERATOR;
    token->precedence = found->precedence;
    token->traits = found->traits;
    token->syntax.name = vm_syntax_intern(parser->builder, found->text);
    token->syntax.flags = dotted ? SYNTAX_DOTTED : 0;
    if (found->traits & OPERATOR_UPDATES && byte_at(parser, 0) == '=') {
        parser->cursor++;
        token->kind = '=';
        token->precedence = PRECEDENCE_ASSIGNMENT;
    } else if (vm_same_text(found->text, "=")) {
        token->kind = '=';
        token->syntax.name = NULL;
    }
    return true;
}

static void skip_block_comment(Parser *parser)
{
    Syntax opening = vm_lexer_place(parser, parser->cursor);
    int depth = 0;
    do {
        int first = byte_at(parser, 0), second = byte_at(parser, 1);
        if (first < 0) {
            parser->token.kind = TOKEN_END;
            vm_parser_unexpected(parser, "`=#`", &opening);
            return;
        }
        int step = (first == '#' && second == '=') - (first == '=' && second == '#');
        depth += step;
        parser->cursor += step ? 2 : 1;
    } while (depth);
}

static void skip_space(Parser *parser)
{
    for (;;) {
        int byte = byte_at(parser, 0);
        int32_t point;
        if (byte == ' ' || byte == '\t' || byte == '\r' ||
            (byte == '\n' && parser->mode & MODE_SKIP_NEWLINES)) {
            parser->cursor++;
        } else if (byte == '#' && byte_at(parser, 1) == '=') {
            skip_block_comment(parser);
        } else if (byte == '#') {
            const char *newline = memchr(parser->cursor, '\n', parser->end - parser->cursor);
            parser->cursor = newline ? newline : parser->end;
        } else if (byte >= 0x80 && decode(parser, &point) &&
                   (point == 0xfeff || utf8proc_category(point) == UTF8PROC_CATEGORY_ZS)) {
            parser->cursor += decode(parser, &point);
        } else {
            return;
        }
    }
}

void vm_lexer_advance(Parser *parser)
{
    Token *token = &parser->token;
    const char *previous_end = parser->cursor;
    skip_space(parser);
    *token = (Token){.kind = TOKEN_END,
                     .start = parser->cursor,
                     .space_before = parser->cursor != previous_end,
                     .syntax = vm_lexer_place(parser, parser->cursor)};
    int byte = byte_at(parser, 0);
    if (vm_syntax_has_failed(parser->builder, &token->syntax) || byte < 0)
        return;
    if (is_digit(byte) || (byte == '.' && is_digit(byte_at(parser, 1)))) {
        vm_lexer_number(parser);
    } else if (byte && strchr("(),\n[]{};@\"'`", byte)) {
        token->kind = *parser->cursor++;
    } else if ((token->syntax.name = vm_lexer_name(parser))) {
        classify_name(token);
    } else if (lex_operator(parser)) {
        return;
    } else if (byte == '.') {
        token->kind = *parser->cursor++;
    } else {
        int32_t point;
        decode(parser, &point);
        vm_parser_fail(parser, &token->syntax,
                       arena_format(parser->builder->arena,
                                    "the character U+%04X has no meaning here", point));
    }
}

void vm_lexer_start(Parser *parser, const char *text, size_t length, int first_line)
{
    parser->end = text + length;
    text = vm_skip_byte_order_mark(text, length);
    parser->counted = text;
    parser->line = first_line;
    parser->column = 1;
    if (length > VM_SYNTAX_LARGEST_SOURCE) {
        Syntax place = vm_lexer_place(parser, text);
        vm_syntax_fail(parser->builder, &place, "the source is larger than the limit of %d MiB",
                       VM_SYNTAX_LARGEST_SOURCE >> 20);
        parser->end = text;
    }
    char all_bits = 0;
    for (const char *next = text; next < parser->end; next++)
        all_bits |= *next;
    for (parser->cursor = text; all_bits & 0x80 && parser->cursor < parser->end;) {
        int32_t point;
        int width = decode(parser, &point);
        if (width < 0) {
            Syntax place = vm_lexer_place(parser, parser->cursor);
            vm_syntax_fail(parser->builder, &place,
                           "invalid UTF-8: the byte 0x%02x\ninstead: save the file as UTF-8",
                           (unsigned char)*parser->cursor);
            parser->end = text;
            break;
        }
        parser->cursor += width;
    }
    parser->cursor = text;
    vm_lexer_advance(parser);
}
