// Foreign calls and callbacks, and the other macros that need more than syntax to stand for them.
//
// Everything that can fail or allocate is done before `_foreign_call`: the arguments are evaluated,
// then converted with `cconvert`, and those results stay alive until the call has returned.
#include "support/text.h"
#include "vm/lower/lowering.h"

typedef struct ForeignCall {
    const char *name; // NULL for a call through a pointer.
    Syntax *library;  // Or the expression that gives the function. NULL for a function of the
                      // process itself.
    bool gc_safe;
    int fixed; // The arguments before the variadic ones, or -1.
    Syntax *result;
    SyntaxList types, arguments;
} ForeignCall;

// Julia evaluates these parts once, outside the function, so they cannot depend on its variables.
static Core *lower_constant(Lowering *l, Syntax *syntax, const char *barrier)
{
    Scope scope;
    vm_open_scope(l, &scope, false);
    scope.barrier = l->source->in_library ? NULL : barrier;
    return vm_close_scope(l, vm_lower_expression(l, syntax));
}

static Core *lower_type(Lowering *l, Syntax *type)
{
    return lower_constant(l, type,
                          "as a C type\ninstead: use a constant, or a type parameter from `where`");
}

static Core *lower_name(Lowering *l, const ForeignCall *call)
{
    bool is_internal =
        !call->library && (starts_with(call->name, "jl_") || starts_with(call->name, "ijl_"));
    if (is_internal && !IS_ONE_OF(call->name, "jl_gc_safe_enter", "jl_gc_safe_leave",
                                  "jl_gc_safepoint", "jl_gc_unsafe_enter", "jl_gc_unsafe_leave"))
        vm_refuse_construct(
            l, l->at, arena_format(&l->scratch, "Julia's internal symbol `%s`", call->name),
            "only jl_gc_safepoint and the jl_gc_safe and jl_gc_unsafe pairs exist here");
    return vm_core_symbol(l, call->name);
}

// Adds the name and the library to `parts`.
static void lower_function(Lowering *l, const ForeignCall *call, CoreList *steps, CoreList *parts)
{
    if (!call->name) {
        Core *function = vm_hold(l, steps, vm_lower_expression(l, call->library));
        PUSH(l, *parts, CALL(l, "_name_in", function));
        PUSH(l, *parts, CALL(l, "_library_in", function));
        return;
    }
    const char *barrier =
        "as a library's name\ninstead: use a global, or Libdl.dlsym and a pointer";
    PUSH(l, *parts, lower_name(l, call));
    PUSH(l, *parts, call->library ? lower_constant(l, call->library, barrier) : vm_core_nothing(l));
}

static Core *lower_foreign_call(Lowering *l, const ForeignCall *call)
{
    CoreList steps = {0}, types = {0}, kept = {0}, parts = {0};
    lower_function(l, call, &steps, &parts);
    for (int i = 0; i < call->arguments.count; i++) {
        PUSH(l, types, lower_type(l, call->types.items[i]));
        PUSH(l, kept, vm_hold(l, &steps, vm_lower_expression(l, call->arguments.items[i])));
    }
    PUSH(l, parts, vm_core_bool(l, call->gc_safe));
    PUSH(l, parts, vm_core_integer(l, call->fixed));
    PUSH(l, parts, lower_type(l, call->result));
    PUSH(l, parts, vm_core_tuple_type(l, types));
    for (int i = 0; i < kept.count; i++) {
        kept.items[i] = vm_temporary(l, &steps, CALL(l, "cconvert", types.items[i], kept.items[i]));
        PUSH(l, parts, CALL(l, "unsafe_convert", types.items[i], kept.items[i]));
    }
    Core *core = vm_core_call(l, "_foreign_call", parts);
    if (kept.count) {
        PUSH(l, kept, core);
        core = vm_core(l, CORE_PRESERVE, kept.count, kept.items);
        core->keeps_arguments = true;
    }
    return vm_core_sequence(l, steps, core);
}

static const char *literal_name(Lowering *l, const Syntax *syntax)
{
    if (!vm_syntax_is_literal(syntax, CORE_SYMBOL) && !vm_syntax_is_literal(syntax, CORE_STRING))
        return NULL;
    return l->syntax.intern(l->syntax.data, syntax->literal.text, syntax->literal.bits);
}

// Reads `:name`, `(:name, library)` or an expression for one of those or for a pointer.
static void read_function(Lowering *l, ForeignCall *call, Syntax *function)
{
    bool is_tuple = function->kind == SYNTAX_TUPLE && function->count && function->count <= 2;
    call->name = literal_name(l, is_tuple ? function->children[0] : function);
    if (!call->name || (is_tuple && function->count == 2))
        call->library = call->name ? vm_syntax_last(function) : function;
}

static bool check_type_list(Lowering *l, const Syntax *types)
{
    if (types->kind != SYNTAX_TUPLE)
        vm_syntax_fail(&l->syntax, types,
                       "the argument types must be written as a tuple, such as `(Cint,)`");
    return types->kind == SYNTAX_TUPLE;
}

Core *vm_lower_ccall(Lowering *l, Syntax *syntax)
{
    Syntax **parts = syntax->children;
    if (syntax->count > 2 && vm_syntax_is_name(parts[2], "llvmcall"))
        vm_refuse_name(l, parts[2], "llvmcall");
    int first = syntax->count > 2 && vm_syntax_is_name(parts[2], "cdecl") ? 3 : 2;
    if (syntax->count < first + 2)
        return FAIL(l, syntax, "ccall takes a function, a result type and a tuple of types");
    ForeignCall call = {.result = parts[first], .fixed = -1};
    read_function(l, &call, parts[1]);
    const Syntax *types = parts[first + 1];
    if (!check_type_list(l, types))
        return vm_core_nothing(l);
    if (types->count && vm_syntax_last(types)->kind == SYNTAX_SPLAT)
        call.fixed = types->count - 1;
    int count = syntax->count - first - 2;
    if (call.fixed < 0 ? count != types->count : count < call.fixed)
        return FAIL(l, syntax, "this ccall has %d argument types and %d arguments", types->count,
                    count);
    for (int i = 0; i < count; i++) {
        bool variadic = call.fixed >= 0 && i >= call.fixed;
        PUSH(l, call.types, variadic ? vm_syntax_last(types)->children[0] : types->children[i]);
        PUSH(l, call.arguments, parts[first + 2 + i]);
    }
    return lower_foreign_call(l, &call);
}

Core *vm_lower_cglobal(Lowering *l, Syntax *syntax)
{
    if (syntax->count != 2 && syntax->count != 3)
        return FAIL(l, syntax, "cglobal takes a name and, optionally, a type");
    ForeignCall call = {0};
    read_function(l, &call, syntax->children[1]);
    CoreList steps = {0}, parts = {0};
    lower_function(l, &call, &steps, &parts);
    PUSH(l, parts,
         syntax->count == 3 ? vm_lower_expression(l, syntax->children[2])
                            : vm_core_library(l, "Nothing"));
    return vm_core_sequence(l, steps, vm_core_call(l, "_cglobal", parts));
}

static void read_typed_arguments(Lowering *l, ForeignCall *call, const Syntax *list, int first)
{
    for (int i = first; i < list->count; i++) {
        Syntax *argument = list->children[i];
        if (argument->kind == SYNTAX_PARAMETERS) {
            call->fixed = call->arguments.count;
            read_typed_arguments(l, call, argument, 0);
        } else if (argument->kind == SYNTAX_DECLARE) {
            PUSH(l, call->arguments, argument->children[0]);
            PUSH(l, call->types, argument->children[1]);
        } else {
            vm_syntax_fail(&l->syntax, argument,
                           "each argument of @ccall needs a type\n"
                           "instead: write x::Cint, or (a + b)::Cint");
        }
    }
}

Core *vm_lower_ccall_macro(Lowering *l, Syntax *macro)
{
    ForeignCall call = {.fixed = -1};
    const Syntax *option = macro->count == 2 ? macro->children[0] : NULL;
    if (option &&
        (option->kind != SYNTAX_ASSIGN || !vm_syntax_is_name(option->children[0], "gc_safe") ||
         !vm_syntax_is_literal(option->children[1], CORE_BOOL)))
        return FAIL(l, option, "the only option of @ccall is gc_safe=true or gc_safe=false");
    call.gc_safe = option && option->children[1]->literal.bits;
    const Syntax *typed = macro->count == 1 || option ? vm_syntax_last(macro) : macro;
    if (typed->kind != SYNTAX_DECLARE || typed->children[0]->kind != SYNTAX_CALL)
        return FAIL(l, macro,
                    "@ccall takes a call with its result type, as in f(x::Cint)::Cint\n"
                    "instead: inside a larger expression, write (@ccall f()::Cint) == 0");
    call.result = typed->children[1];
    Syntax *function = typed->children[0]->children[0];
    if (function->kind == SYNTAX_NAME || function->kind == SYNTAX_FIELD)
        call.name = function->name;
    else if (function->kind != SYNTAX_INTERPOLATE)
        return FAIL(l, function, "@ccall calls `name`, `library.name` or `$pointer`");
    call.library = function->count ? function->children[0] : NULL;
    read_typed_arguments(l, &call, typed->children[0], 1);
    return lower_foreign_call(l, &call);
}

Core *vm_lower_cfunction(Lowering *l, Syntax *macro)
{
    if (macro->count != 3)
        return FAIL(l, macro, "@cfunction takes a function, a result type and a tuple of types");
    Syntax *function = macro->children[0], *list = macro->children[2];
    bool is_closure = function->kind == SYNTAX_INTERPOLATE;
    Core *callee = is_closure ? vm_lower_expression(l, function->children[0])
                              : lower_constant(l, function,
                                               "in a plain @cfunction\ninstead: write `$` before "
                                               "the function, and keep the result alive");
    Core *result = lower_type(l, macro->children[1]);
    CoreList types = {0};
    for (int i = 0; check_type_list(l, list) && i < list->count; i++)
        PUSH(l, types, lower_type(l, list->children[i]));
    return CALL(l, is_closure ? "_closure_callback" : "_callback", callee, result,
                vm_core_tuple_type(l, types));
}

Core *vm_lower_preserve(Lowering *l, Syntax *macro)
{
    if (!macro->count)
        return FAIL(l, macro, "GC.@preserve takes variables and an expression");
    for (int i = 0; i < macro->count - 1; i++)
        if (macro->children[i]->kind != SYNTAX_NAME)
            return FAIL(l, macro->children[i], "GC.@preserve takes the names of variables");
    CoreList parts = {0};
    for (int i = 0; i < macro->count; i++)
        PUSH(l, parts, vm_lower_expression(l, macro->children[i]));
    return vm_core(l, CORE_PRESERVE, parts.count, parts.items);
}

Core *vm_lower_isdefined(Lowering *l, Syntax *macro)
{
    if (macro->count != 1 || macro->children[0]->kind != SYNTAX_NAME)
        return FAIL(l, macro, "@isdefined takes one name");
    const Syntax *name = macro->children[0];
    Variable *variable = vm_find_local(l, name);
    if (name->context == CONTEXT_SHARED)
        return vm_core_bool(l, variable != NULL);
    return variable ? vm_variable_is_defined(l, variable)
                    : CORE(l, CORE_IS_DEFINED, vm_lower_global(l, name));
}
