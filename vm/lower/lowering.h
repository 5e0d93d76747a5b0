// What the parts of lowering share.
//
// A source goes through two passes. The first parses it, expands its macros, reads its includes
// and notes the globals that it declares. The second turns each top-level statement into a lambda.
//
// Code is lowered in the order in which it runs, because that order tells which captured variables
// need a box. C leaves the order of arguments open, so no call here has two that lower code.
//
// A refusal is recorded and lowering goes on with a placeholder, so nothing checks for failure.
#pragma once

#include "support/table.h"
#include "vm/lower/lower.h"
#include "vm/syntax/syntax.h"

// Contexts of names, beside 0 for the source and the positive numbers of macro expansions.
enum {
    CONTEXT_LIBRARY = -1, // Never a variable.
    CONTEXT_SHARED = -2,  // Names that start with `__`, by which templates see one another's.
};

typedef LIST_OF(Core *) CoreList;
typedef LIST_OF(Syntax *) SyntaxList;

// Where `break`, `continue` or `return` goes.
typedef struct Target {
    int label;
    bool used;
    struct Finally *finally; // The innermost one around the target itself.
} Target;

typedef struct Loop {
    struct Loop *outer;
    Target after, next;
    int mark; // For `vm_forget_assignments`.
    bool closed;
} Loop;

typedef struct Use {
    Core *node;
    bool surely_assigned;
} Use;

typedef struct Variable {
    const Syntax *name;
    struct Function *function;
    struct Scope *scope;
    int index;
    Syntax *type;
    bool is_global;   // Only a marker, which a `global` statement left.
    bool is_static;   // A type parameter.
    bool arrives_set; // A parameter of some kind: it has a value when its scope begins.
    bool assigned;    // On every path to the code being lowered.
    bool captured, boxed;
    Loop *loop;           // The innermost one around its scope.
    Loop *assigning_loop; // The outermost one inside its scope that last assigned it.
    LIST_OF(Use) uses;    // Rewritten if it turns out to need a box.

    // For a local function.
    SyntaxList methods;
    struct Scope *methods_scope;
    bool reassigned;
} Variable;

typedef LIST_OF(Variable *) VariableList;

typedef struct Scope {
    struct Scope *outer;
    VariableList variables;
    Table index;         // Of all but the first few of them, by name.
    bool soft;           // A loop or `try` at top level, with only their like around it.
    const char *barrier; // If set, code inside may use no outer local, and this says why.
} Scope;

// What the methods of one closure have in common.
typedef struct Captures {
    VariableList statics, variables;
    int first_global; // For a global method: the number of the constant that holds its first one.
} Captures;

typedef struct Proxy {
    Variable *variable;
    int index;
} Proxy;

// A lambda under construction.
typedef struct Function {
    struct Function *outer;
    CoreLambda *lambda;
    LIST_OF(const char *) names;
    Scope scope;
    Captures *captures;
    LIST_OF(Proxy) proxies;
    CoreList prologue;
    int label_count;
    Target result;
    Loop *loop;
    struct Finally *finally;
    Variable *caught; // The error of the innermost `catch`.
} Function;

typedef struct Missing {
    const Syntax *at;
    const char *library_name;
    const VmSource *source;
} Missing;

typedef struct Lowering {
    VmFrontEnd *front_end;
    Arena *result, scratch; // The second holds everything but the result.
    SyntaxBuilder syntax;
    const VmSource *source;
    const Syntax *at; // New nodes take its place.
    int statement;
    int context_count, expansion_depth;
    long expansion_size;

    Table declared; // The globals that this source declares.
    LIST_OF(Missing) missing;

    Function *function;
    Scope *scope;
    VariableList assigned;      // The variables whose `assigned` is set, oldest first.
    struct Layout *constructed; // The struct whose constructors are being lowered.
    bool is_in_throw;           // Among the arguments of `throw` or `error`.
} Lowering;

// build.c
Core *vm_core(Lowering *l, CoreKind kind, int count, Core *const *children);
#define CORE_COUNT(...) ((int)(sizeof((Core *[]){__VA_ARGS__}) / sizeof(Core *)))
#define CORE(l, kind, ...) vm_core(l, kind, CORE_COUNT(__VA_ARGS__), (Core *[]){__VA_ARGS__})
#define CALL(l, name, ...) CORE(l, CORE_CALL, vm_core_library(l, name), __VA_ARGS__)
#define PUSH(l, list, ...) LIST_PUSH(&(l)->scratch, list, __VA_ARGS__)
#define SYNTAX(l, kind, ...) VM_SYNTAX(&(l)->syntax, kind, (l)->at, __VA_ARGS__)
#define SYNTAX_CALL_OF(l, name, ...) SYNTAX(l, SYNTAX_CALL, vm_library_syntax(l, name), __VA_ARGS__)
#define FAIL(l, at, ...) (vm_syntax_fail(&(l)->syntax, at, __VA_ARGS__), vm_core_nothing(l))
Core *vm_core_literal(Lowering *l, CoreLiteral literal);
Core *vm_core_nothing(Lowering *l);
Core *vm_core_bool(Lowering *l, bool value);
Core *vm_core_integer(Lowering *l, int64_t value);
Core *vm_core_symbol(Lowering *l, const char *name);
Core *vm_core_library(Lowering *l, const char *name);
Core *vm_core_local(Lowering *l, int index);
Core *vm_core_set_local(Lowering *l, int index, Core *value);
CoreList vm_prepend(Lowering *l, Core *first, CoreList rest);
Core *vm_core_call(Lowering *l, const char *name, CoreList arguments);
Core *vm_core_tuple_type(Lowering *l, CoreList parameters);
Core *vm_core_sequence(Lowering *l, CoreList steps, Core *last);
Core *vm_core_define(Lowering *l, CoreDefinition definition);
Syntax *vm_library_syntax(Lowering *l, const char *name);
Syntax *vm_integer_syntax(Lowering *l, int64_t value);
// Refuses a list that is longer than VM_SYNTAX_WIDEST, and then gives true.
bool vm_is_too_wide(Lowering *l, const Syntax *at, int count, const char *items);
Core *vm_refuse_construct(Lowering *l, const Syntax *at, const char *construct,
                          const char *rewrite);

// names.c
void vm_declare_global(Lowering *l, const char *name, bool is_variable);
bool vm_is_global_variable(Lowering *l, const char *name); // Assigned by an earlier statement.
bool vm_alias_module(Lowering *l, const Syntax *constant);
void vm_import(Lowering *l, const Syntax *import);
const char *vm_macro_name(Lowering *l, const Syntax *call);
const char *vm_qualified_name(Lowering *l, const Syntax *field); // Or NULL for a field of a value.
const char *vm_extended_name(Lowering *l, const Syntax *name);   // Or NULL for the program's own.
bool vm_means_library(Lowering *l, const Syntax *syntax, const char *name);
Core *vm_lower_global(Lowering *l, const Syntax *name);
void vm_refuse_missing_names(Lowering *l);

// refusals.c and exports.c
void vm_refuse_name(Lowering *l, const Syntax *at, const char *name);
bool vm_is_refused_name(Lowering *l, const char *name); // Whether refusals.c lists it.
void vm_refuse_dimensions(Lowering *l, const Syntax *callee, SyntaxList keywords);
void vm_refuse_matrix_call(Lowering *l, const Syntax *call);
extern const char vm_exported_names[];
extern const size_t vm_exported_names_size;

// scopes.c
void vm_open_scope(Lowering *l, Scope *scope, bool soft);
void vm_declare_assigned(Lowering *l, Syntax *body);
void vm_declare_pattern(Lowering *l, Syntax *pattern);
Core *vm_close_scope(Lowering *l, Core *body);
Core *vm_lower_in_scope(Lowering *l, Syntax *body, bool soft);
bool vm_at_top_level(const Lowering *l);

// variables.c
void vm_open_function(Lowering *l, Function *function, const char *name, const Syntax *self);
const CoreLambda *vm_close_function(Lowering *l, Core *body);
Variable *vm_declare(Lowering *l, const Syntax *name);
Variable *vm_declare_parameter(Lowering *l, const Syntax *name);
Variable *vm_find_in_scope(const Scope *scope, const Syntax *name);
Variable *vm_find_variable(Lowering *l, const Syntax *name); // Also a `global` marker.
Variable *vm_find_local(Lowering *l, const Syntax *name);
Syntax *vm_hidden_name(Lowering *l);
Core *vm_read_variable(Lowering *l, Variable *variable);
Core *vm_write_variable(Lowering *l, Variable *variable, Core *value);
Core *vm_variable_is_defined(Lowering *l, Variable *variable);
Core *vm_captured_value(Lowering *l, Variable *variable);
const char *vm_capture_constant(Lowering *l, const Captures *captures, int position);
void vm_box_variable(Lowering *l, Variable *variable, CoreList *prologue);
void vm_forget_assignments(Lowering *l, int mark);
Core *vm_temporary(Lowering *l, CoreList *steps, Core *value);
Core *vm_hold(Lowering *l, CoreList *steps, Core *value); // Reuses a literal or a local.
Syntax *vm_hold_syntax(Lowering *l, CoreList *steps, Syntax *syntax);

// expressions.c
Core *vm_lower_expression(Lowering *l, Syntax *syntax);
CoreList vm_lower_arguments(Lowering *l, const Syntax *list, int first);
bool vm_is_plain_list(const Syntax *list); // It has no splat and no keyword.
bool vm_is_long_list(const Syntax *list);
Core *vm_lower_long_list(Lowering *l, Core *type, const Syntax *list, int first);
Syntax *vm_resolve_index(Lowering *l, CoreList *steps, Syntax *index, bool hold_all);

// calls.c
Core *vm_lower_call(Lowering *l, Syntax *call);
void vm_note_signature(Lowering *l, Syntax *function);
Core *vm_lower_tuple(Lowering *l, Syntax *tuple);
Syntax *vm_lazy_broadcast(Lowering *l, Syntax *syntax);
Syntax *vm_desugar_generator(Lowering *l, Syntax *generator, int clause);

// assignment.c
Core *vm_assign(Lowering *l, Syntax *target, Core *value, bool constant);
Core *vm_lower_assignment(Lowering *l, Syntax *assignment, bool constant);
Core *vm_lower_update(Lowering *l, Syntax *update);
Core *vm_lower_declaration(Lowering *l, Syntax *declaration);

// control.c
Target vm_new_target(Lowering *l);
Core *vm_label(Lowering *l, const Target *target, Core *body);
Core *vm_lower_control(Lowering *l, Syntax *syntax);

// functions.c
Core *vm_lower_function(Lowering *l, Syntax *function);
void vm_define_method(Lowering *l, CoreList *steps, Syntax *function, const char *name,
                      bool in_library);

// types.c
Syntax *vm_type_variable_name(Lowering *l, Syntax *declaration);
SyntaxList vm_bound_statics(Lowering *l, SyntaxList statics, const Syntax *types);
Core *vm_lower_where(Lowering *l, Syntax *const *variables, int count, Syntax *body);
Core *vm_lower_curly(Lowering *l, Syntax *curly);
Core *vm_lower_type_definition(Lowering *l, Syntax *syntax);
Core *vm_lower_new(Lowering *l, Syntax *call);
Syntax *vm_type_header(Syntax *definition); // `Point{T}`, without the supertype.

// foreign.c
Core *vm_lower_ccall(Lowering *l, Syntax *syntax);
Core *vm_lower_cglobal(Lowering *l, Syntax *syntax);
Core *vm_lower_ccall_macro(Lowering *l, Syntax *macro);
Core *vm_lower_cfunction(Lowering *l, Syntax *macro);
Core *vm_lower_preserve(Lowering *l, Syntax *macro);
Core *vm_lower_isdefined(Lowering *l, Syntax *macro);

// templates.c and macros.c
Syntax *vm_expand(Lowering *l, Syntax *syntax);
typedef struct BuiltinMacro {
    char name[20];
    Syntax *(*expand)(Lowering *l, Syntax *call);
    Core *(*lower)(Lowering *l,
                   Syntax *call); // In place of `expand`, if no syntax can stand for it.
} BuiltinMacro;
const BuiltinMacro *vm_find_builtin_macro(const char *name); // NULL for a template.
const char *vm_source_directory(Lowering *l);
