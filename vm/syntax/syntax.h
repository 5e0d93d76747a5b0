// Syntax trees: Julia's source as it is written, before macros and scopes.
//
// The shapes follow Julia's `Expr`. Names are interned, so they compare by address. No tree is
// taller than VM_SYNTAX_TALLEST, which is what lets every later pass recurse over it.
#pragma once

#include "support/arena.h"
#include "support/budget.h"
#include "vm/syntax/literal.h"

#include <stdbool.h>
#include <string.h>

enum {
    VM_SYNTAX_LARGEST_SOURCE = 64 << 20, // Bytes.
    VM_SYNTAX_DEEPEST = 256,  // Brackets, blocks and prefix operators inside one another.
    VM_SYNTAX_TALLEST = 1000, // Also counts chains such as `a - b - c` and `elseif`.
    VM_SYNTAX_WIDEST = 4000,  // Arguments, parameters, fields and keywords in one list.
};

typedef enum SyntaxKind {
    SYNTAX_ABSENT, // An optional part that was left out.
    SYNTAX_LITERAL,
    SYNTAX_NAME,
    SYNTAX_STRING,        // The parts of an interpolated string.
    SYNTAX_CALL,          // Callee, arguments. A `do` block is the first argument.
    SYNTAX_BROADCAST,     // `f.(a)` and `a .+ b`, with the children of a call.
    SYNTAX_PARAMETERS,    // What follows `;` in a list. Always the last child of that list.
    SYNTAX_KEYWORD,       // `name = value` in a call or a tuple.
    SYNTAX_SPLAT,         // `a...`
    SYNTAX_FIELD,         // `a.name`
    SYNTAX_INDEX,         // `a[i]`
    SYNTAX_CURLY,         // `T{A}`
    SYNTAX_TUPLE,         // `(a, b)`
    SYNTAX_VECTOR,        // `[a, b]`
    SYNTAX_CONCATENATION, // `T[a; b]`. The type may be absent.
    SYNTAX_COMPREHENSION, // A type or absent, and a generator.
    SYNTAX_GENERATOR,     // The element, then a SYNTAX_ITERATION and a filter for each `for`.
    SYNTAX_ITERATION,     // A SYNTAX_ASSIGN for each `x in xs`.
    SYNTAX_ASSIGN,
    SYNTAX_UPDATE, // `a += b`, with the operator as `name`. `.=` has no name.
    SYNTAX_AND,
    SYNTAX_OR,
    SYNTAX_COMPARISON,  // `a < b <= c`: operands and operators in turn.
    SYNTAX_DECLARE,     // `a::T`. The first child may be absent.
    SYNTAX_WHERE,       // A body, then type variables.
    SYNTAX_INTERPOLATE, // `$a`, outside a string.
    SYNTAX_BLOCK,
    SYNTAX_IF,    // Condition, then, else or absent.
    SYNTAX_WHILE, // Condition, body.
    SYNTAX_FOR,   // Iteration, body.
    SYNTAX_LET,   // A block of bindings, body.
    SYNTAX_TRY,   // Body; then the variable, catch, else and finally, each of which may be absent.
    SYNTAX_RETURN,
    SYNTAX_BREAK,
    SYNTAX_CONTINUE,
    SYNTAX_FUNCTION, // Signature, body or absent. Without a name, the signature is a tuple.
    SYNTAX_MACRO,    // Signature, body.
    SYNTAX_STRUCT,   // Header, body.
    SYNTAX_ABSTRACT, // Header.
    SYNTAX_CONST,
    SYNTAX_GLOBAL,
    SYNTAX_LOCAL,
    SYNTAX_USING,  // `using A.B: c, d`, with the module as `name`; or, with no name, `using A, B`.
    SYNTAX_IMPORT, // The same. Each child is a name, which may contain dots.
    SYNTAX_MACRO_CALL, // `name` is as written, with the @ before the last part: "GC.@preserve".
} SyntaxKind;

typedef enum SyntaxFlag {
    SYNTAX_PARENTHESIZED = 1,
    SYNTAX_DOTTED = 2, // An update, or an operator's name.
    SYNTAX_MUTABLE = 4,
    SYNTAX_INLINE = 8,
    SYNTAX_NOINLINE = 16,
    SYNTAX_OUTER = 32,    // The variable of `for outer x in xs`.
    SYNTAX_UNSCOPED = 64, // The body of a `try` that shares the scope around it.
} SyntaxFlag;

typedef struct Syntax {
    SyntaxKind kind;
    unsigned flags;
    int line, column;
    int height;
    int context; // 0 for a name in the source; else the macro expansion that introduced it.
    int count, capacity;
    struct Syntax **children;
    const char *name;
    CoreLiteral literal;
} Syntax;

// Only the first error is kept: the later ones are usually its echoes.
typedef struct SyntaxError {
    const char *message;
    int line, column;
    bool incomplete;    // The text ended too early.
    const void *source; // The builder's `source` when it was found.
} SyntaxError;

typedef struct SyntaxBuilder {
    Arena *arena;
    const Budget *budget;
    const char *(*intern)(void *data, const char *text, size_t length);
    void *data;
    const void *source;            // What is being read. It means nothing here.
    SyntaxError error;             // The first syntax error. It ends the work.
    LIST_OF(SyntaxError) refusals; // These do not, so that a file gets all of them at once.
} SyntaxBuilder;

// Gives a block of the text's statements. After an error the tree is meaningless.
Syntax *vm_parse(SyntaxBuilder *builder, const char *text, size_t length, int first_line);

// Gives the text that Julia prints for this tree, as in `@show`.
const char *vm_deparse(Arena *arena, const Syntax *syntax, const char *file);

// Makes a node at the place of `at`.
Syntax *vm_syntax_make(SyntaxBuilder *builder, SyntaxKind kind, const Syntax *at, int count,
                       Syntax *const *children);
#define VM_SYNTAX(builder, kind, at, ...)                                                   \
    vm_syntax_make(builder, kind, at, sizeof((Syntax *[]){__VA_ARGS__}) / sizeof(Syntax *), \
                   (Syntax *[]){__VA_ARGS__})
Syntax *vm_syntax_leaf(SyntaxBuilder *builder, SyntaxKind kind, const Syntax *at);
Syntax *vm_syntax_name(SyntaxBuilder *builder, const Syntax *at, const char *name);
Syntax *vm_syntax_literal(SyntaxBuilder *builder, const Syntax *at, CoreLiteral literal);
Syntax *vm_syntax_text(SyntaxBuilder *builder, const Syntax *at, CoreLiteralKind kind,
                       const char *text); // A string, or a symbol whose text is interned.
Syntax *vm_syntax_childless_copy(SyntaxBuilder *builder, const Syntax *syntax);
void vm_syntax_add(SyntaxBuilder *builder, Syntax *parent, Syntax *child);
const char *vm_syntax_intern(SyntaxBuilder *builder, const char *text);

// Gives "A.b.c" for a name or a chain of fields, else NULL.
const char *vm_syntax_path(SyntaxBuilder *builder, const Syntax *syntax);
// Gives what a signature declares: the call or tuple under its `where` and `::R`.
Syntax *vm_syntax_signature_call(Syntax *signature);
bool vm_syntax_is_operator(const char *name);
bool vm_syntax_mentions(const Syntax *syntax, const char *name);

void vm_syntax_fail(SyntaxBuilder *builder, const Syntax *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Refuses a part of Julia that is outside the subset. `rewrite` may be NULL. The caller goes
// on, and skips the construct. Only the first refusal at a place counts.
void vm_syntax_refuse(SyntaxBuilder *builder, const Syntax *at, const char *construct,
                      const char *rewrite);
// Gives the message with its place, the source line and a caret.
const char *vm_syntax_describe(Arena *arena, const SyntaxError *error, const char *file,
                               const char *text, size_t length, int first_line);

static inline bool vm_syntax_has_failed(SyntaxBuilder *builder, const Syntax *at)
{
    if (budget_is_exceeded(builder->budget))
        vm_syntax_fail(builder, at, "%s", builder->budget->excess);
    return builder->error.message != NULL;
}

static inline bool vm_same_text(const char *a, const char *b)
{
    return a[0] == b[0] && strcmp(a, b) == 0;
}

static inline bool vm_syntax_is_name(const Syntax *syntax, const char *name)
{
    return syntax->kind == SYNTAX_NAME && vm_same_text(syntax->name, name);
}

// Whether a name is all underscores.
static inline bool vm_syntax_discards(const Syntax *name)
{
    return name->name[0] == '_' && !name->name[strspn(name->name, "_")];
}

static inline const char *vm_skip_byte_order_mark(const char *text, size_t length)
{
    return length >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? text + 3 : text;
}

static inline bool vm_syntax_is_literal(const Syntax *syntax, CoreLiteralKind kind)
{
    return syntax->kind == SYNTAX_LITERAL && syntax->literal.kind == kind;
}

// Whether it is a string, with or without interpolation.
static inline bool vm_syntax_is_string(const Syntax *syntax)
{
    return syntax->kind == SYNTAX_STRING || vm_syntax_is_literal(syntax, CORE_STRING);
}

static inline bool vm_syntax_is_call(const Syntax *syntax, const char *name, int argument_count)
{
    return syntax->kind == SYNTAX_CALL && syntax->count == argument_count + 1 &&
           vm_syntax_is_name(syntax->children[0], name);
}

static inline Syntax *vm_syntax_last(const Syntax *syntax)
{
    return syntax->children[syntax->count - 1];
}

// Gives the part of a list after its semicolon, or NULL.
static inline Syntax *vm_syntax_parameters(const Syntax *list)
{
    bool present = list->count && vm_syntax_last(list)->kind == SYNTAX_PARAMETERS;
    return present ? vm_syntax_last(list) : NULL;
}
