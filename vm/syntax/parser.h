// What the lexer and the parts of the parser share.
//
// The parser descends recursively and looks at one token, so `cursor` is always just past that
// token. Strings and characters are read from there directly. After an error every token is the
// end of the text, and so each loop ends and each function returns without a jump.
#pragma once

#include "vm/syntax/syntax.h"

typedef enum Precedence {
    PRECEDENCE_NONE, // Operators that are not infix, or that the grammar handles one by one.
    PRECEDENCE_ASSIGNMENT,
    PRECEDENCE_PAIR,
    PRECEDENCE_CONDITIONAL,
    PRECEDENCE_ARROW,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_COMPARISON,
    PRECEDENCE_PIPE_LEFT,
    PRECEDENCE_PIPE_RIGHT,
    PRECEDENCE_COLON,
    PRECEDENCE_PLUS,
    PRECEDENCE_TIMES,
    PRECEDENCE_RATIONAL,
    PRECEDENCE_SHIFT,
    PRECEDENCE_POWER,
    PRECEDENCE_DECLARATION,
} Precedence;

typedef enum OperatorTrait {
    OPERATOR_PREFIX = 1,  // `-a`
    OPERATOR_UPDATES = 2, // `a += b`
    OPERATOR_SYNTAX = 4,  // Not a function.
} OperatorTrait;

typedef struct Operator {
    char text[4];
    uint8_t precedence, traits;
} Operator;

// Punctuation, a newline included, is its own character.
enum { TOKEN_END = 256, TOKEN_NAME, TOKEN_KEYWORD, TOKEN_NUMBER, TOKEN_OPERATOR };

typedef struct Token {
    int kind;
    const char *start;
    bool space_before;
    Precedence precedence;
    unsigned traits;
    Syntax syntax; // Its place, and its name, dot or value.
} Token;

// How brackets and keywords change the meaning of what is inside them.
typedef enum ParserMode {
    MODE_SKIP_NEWLINES = 1,
    MODE_SPACE_SEPARATES = 2, // Among a macro's arguments and in square brackets.
    MODE_NO_RANGES = 4,       // Between `?` and `:`.
    MODE_INDEXING = 8,        // `begin` and `end` are names.
    MODE_NO_WHERE = 16,
    MODE_GENERATORS = 32, // `for` ends an expression.
} ParserMode;

typedef struct Parser {
    SyntaxBuilder *builder;
    const char *cursor, *end;
    const char *counted; // `line` and `column` are those of this byte.
    int line, column;
    Token token;
    unsigned mode;
    int depth;
} Parser;

// lexer.c
void vm_lexer_start(Parser *parser, const char *text, size_t length, int first_line);
void vm_lexer_advance(Parser *parser);
Syntax vm_lexer_place(Parser *parser, const char *position); // Positions only move forward.
const char *vm_lexer_name(Parser *parser);                   // At the cursor, or NULL.
const Operator *vm_lexer_operator(const char *text, const char *end);
void vm_parser_fail(Parser *parser, const Syntax *at, const char *message);
void vm_parser_unexpected(Parser *parser, const char *wanted, const Syntax *opening);

// literals.c
void vm_lexer_number(Parser *parser);
Syntax *vm_parse_character(Parser *parser);
Syntax *vm_parse_string(Parser *parser, const Syntax *prefix);

// operators.c
Syntax *vm_parse_statement(Parser *parser);  // `a, b = c, d`
Syntax *vm_parse_expression(Parser *parser); // Up to a comma.
Syntax *vm_parse_operators(Parser *parser, Precedence lowest);
Syntax *vm_parse_signature_from(Parser *parser, Syntax *callee);

// brackets.c
Syntax *vm_parse_postfix(Parser *parser);
Syntax *vm_parse_suffixes(Parser *parser, Syntax *head);
Syntax *vm_parse_parentheses(Parser *parser, bool advance_past);
void vm_parse_list(Parser *parser, Syntax *list, int closer);
void vm_mark_keywords(Syntax *list); // Turns the assignments among its items into keywords.

// statements.c
Syntax *vm_parse_keyword(Parser *parser);
Syntax *vm_parse_contextual_keyword(Parser *parser, Syntax *word);
Syntax *vm_parse_iteration(Parser *parser);
Syntax *vm_parse_do(Parser *parser);

static inline int byte_at(const Parser *parser, int offset)
{
    return offset < parser->end - parser->cursor ? (unsigned char)parser->cursor[offset] : -1;
}

static inline bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool space_after(const Parser *parser)
{
    int next = byte_at(parser, 0);
    return next == ' ' || next == '\t' || next == '\n' || next == '\r' || next == '#' || next < 0;
}

static inline bool at_word(const Parser *parser, int kind, const char *text)
{
    return parser->token.kind == kind && vm_same_text(parser->token.syntax.name, text);
}

static inline bool at_keyword(const Parser *parser, const char *text)
{
    return at_word(parser, TOKEN_KEYWORD, text);
}

static inline bool at_operator(const Parser *parser, const char *text)
{
    return at_word(parser, TOKEN_OPERATOR, text);
}

static inline bool at_adjacent(const Parser *parser, int kind)
{
    return parser->token.kind == kind && !parser->token.space_before;
}

// Whether no expression can start here.
static inline bool at_closer(const Parser *parser)
{
    int kind = parser->token.kind;
    if (kind == TOKEN_KEYWORD)
        return at_keyword(parser, "else") || at_keyword(parser, "elseif") ||
               at_keyword(parser, "catch") || at_keyword(parser, "finally") ||
               (at_keyword(parser, "end") && !(parser->mode & MODE_INDEXING));
    return kind == TOKEN_END || kind == '\n' || kind == ',' || kind == ';' || kind == ')' ||
           kind == ']' || kind == '}';
}

// Consumes the token, and gives it as a node.
static inline Syntax *take(Parser *parser, SyntaxKind kind)
{
    Syntax *syntax = arena_copy(parser->builder->arena, &parser->token.syntax, sizeof *syntax);
    syntax->kind = kind;
    vm_lexer_advance(parser);
    return syntax;
}

static inline bool accept(Parser *parser, int kind)
{
    if (parser->token.kind != kind)
        return false;
    vm_lexer_advance(parser);
    return true;
}

static inline bool accept_keyword(Parser *parser, const char *keyword)
{
    return at_keyword(parser, keyword) && accept(parser, TOKEN_KEYWORD);
}

static inline void skip_separators(Parser *parser)
{
    while (accept(parser, '\n') || accept(parser, ';'))
        continue;
}

static inline void skip_newlines(Parser *parser)
{
    while (accept(parser, '\n'))
        continue;
}

static inline Syntax *absent(Parser *parser)
{
    return vm_syntax_leaf(parser->builder, SYNTAX_ABSENT, &parser->token.syntax);
}

static inline void add(Parser *parser, Syntax *parent, Syntax *child)
{
    vm_syntax_add(parser->builder, parent, child);
}
