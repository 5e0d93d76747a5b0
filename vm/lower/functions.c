// Methods and closures.
//
// A definition with default arguments gives one more method for each of them, which fills in the
// defaults and calls the function again. Keywords arrive as one named tuple, which a prologue takes
// apart.
#include "vm/lower/lowering.h"

enum { MOST_DEFAULTS = 256 };

typedef struct Parameter {
    Syntax *pattern; // A name, a tuple to take apart, or absent.
    Syntax *type, *initial;
    bool collects;
} Parameter;

typedef LIST_OF(Parameter) Parameters;

typedef struct Signature {
    Syntax *function;
    const char *name;
    Syntax *self, *callee_type; // The name of variable 0, if it has one; and its type.
    Parameters positional, keywords;
    SyntaxList statics; // Outermost first.
    Syntax *result;
    int required;
} Signature;

typedef LIST_OF(CoreMethod) Methods;

static bool is_vararg(const Syntax *type)
{
    return type &&
           vm_syntax_is_name(type->kind == SYNTAX_CURLY ? type->children[0] : type, "Vararg");
}

static Parameter read_parameter(Lowering *l, Syntax *syntax)
{
    Parameter parameter = {0};
    if (syntax->kind == SYNTAX_KEYWORD || syntax->kind == SYNTAX_ASSIGN) {
        parameter.initial = syntax->children[1];
        syntax = syntax->children[0];
    }
    parameter.collects = syntax->kind == SYNTAX_SPLAT;
    if (parameter.collects)
        syntax = syntax->children[0];
    if (syntax->kind == SYNTAX_DECLARE) {
        parameter.type = syntax->children[1];
        parameter.collects |= is_vararg(parameter.type);
        syntax = syntax->children[0];
    }
    if (syntax->kind != SYNTAX_NAME && syntax->kind != SYNTAX_TUPLE &&
        syntax->kind != SYNTAX_ABSENT)
        vm_syntax_fail(&l->syntax, syntax, "syntax error: this is not a valid parameter");
    parameter.pattern = syntax;
    return parameter;
}

static void add_parameter(Lowering *l, Signature *signature, Parameters *list, Syntax *syntax)
{
    if (vm_is_too_wide(l, syntax, list->count + 1, "parameters"))
        return;
    Parameter parameter = read_parameter(l, syntax);
    const Syntax *name = parameter.pattern;
    if (list->count && list->items[list->count - 1].collects)
        vm_syntax_fail(&l->syntax, syntax, "no parameter may follow one with `...`");
    if (list == &signature->keywords && name->kind != SYNTAX_NAME)
        vm_syntax_fail(&l->syntax, syntax, "a keyword parameter needs a name");
    if (list == &signature->positional && !parameter.initial && !parameter.collects &&
        signature->required++ < list->count)
        vm_syntax_fail(&l->syntax, syntax, "parameters with defaults must come last");
    for (int i = 0; i < signature->positional.count + signature->keywords.count; i++) {
        int keyword = i - signature->positional.count;
        const Syntax *other = keyword < 0 ? signature->positional.items[i].pattern
                                          : signature->keywords.items[keyword].pattern;
        if (name->kind == SYNTAX_NAME && other->kind == SYNTAX_NAME && other->name == name->name &&
            other->context == name->context && !vm_syntax_discards(name))
            vm_syntax_fail(&l->syntax, name, "two parameters are named `%s`", name->name);
    }
    PUSH(l, *list, parameter);
}

static Signature read_signature(Lowering *l, Syntax *function, const char *name)
{
    Signature signature = {.function = function, .name = name};
    Syntax *syntax = function->children[0];
    for (; syntax->kind == SYNTAX_WHERE; syntax = syntax->children[0])
        for (int i = 1; i < syntax->count; i++)
            PUSH(l, signature.statics, syntax->children[i]);
    if (syntax->kind == SYNTAX_DECLARE) {
        signature.result = syntax->children[1];
        syntax = syntax->children[0];
    }
    for (int i = syntax->kind == SYNTAX_CALL; i < syntax->count; i++) {
        Syntax *item = syntax->children[i];
        if (item->kind != SYNTAX_PARAMETERS)
            add_parameter(l, &signature, &signature.positional, item);
        for (int j = 0; item->kind == SYNTAX_PARAMETERS && j < item->count; j++)
            add_parameter(l, &signature, &signature.keywords, item->children[j]);
    }
    return signature;
}

// Gives `Tuple{Callee, A, B}` for the first `count` parameters.
static Syntax *tuple_of_types(Lowering *l, const Signature *signature, int count)
{
    Syntax *any = vm_library_syntax(l, "Any");
    Syntax *tuple = SYNTAX(l, SYNTAX_CURLY, vm_library_syntax(l, "Tuple"),
                           signature->callee_type ? signature->callee_type : any);
    for (int i = 0; i < count; i++) {
        const Parameter *parameter = &signature->positional.items[i];
        Syntax *type = parameter->type ? parameter->type : any;
        if (parameter->collects && !is_vararg(type))
            type = SYNTAX(l, SYNTAX_CURLY, vm_library_syntax(l, "Vararg"), type);
        vm_syntax_add(&l->syntax, tuple, type);
    }
    return tuple;
}

static void declare_statics(Lowering *l, const Captures *captures, SyntaxList own)
{
    for (int i = 0; i < captures->statics.count + own.count; i++) {
        int position = i - captures->statics.count;
        const Syntax *name = position < 0 ? captures->statics.items[i]->name
                                          : vm_type_variable_name(l, own.items[position]);
        vm_declare_parameter(l, name)->is_static = true;
        l->function->lambda->static_count++;
    }
}

// A type parameter that only a keyword's type mentions is an ordinary variable, set from its value.
static void bind_keyword_static(Lowering *l, const Signature *signature, const Parameter *keyword,
                                CoreList *steps, Core *value)
{
    Syntax *type = keyword->type;
    bool of_type = type->kind == SYNTAX_CURLY && type->count == 2 &&
                   vm_syntax_is_name(type->children[0], "Type");
    Syntax *name = of_type ? type->children[1] : type;
    for (int i = 0; i < signature->statics.count; i++) {
        Syntax *declaration = signature->statics.items[i];
        const Syntax *parameter = vm_type_variable_name(l, declaration);
        Variable *known = vm_find_variable(l, parameter);
        if (!vm_syntax_mentions(type, parameter->name) || (known && known->function == l->function))
            continue;
        if (name->kind != SYNTAX_NAME)
            vm_refuse_construct(l, type,
                                "a type parameter that only occurs inside a keyword's type",
                                "make the argument positional, or use eltype or typeof on it");
        Core *bounded = vm_lower_where(l, &declaration, 1, type);
        Core *checked = CALL(l, "typeassert", value, bounded);
        PUSH(l, *steps,
             vm_write_variable(l, vm_declare(l, parameter),
                               of_type ? checked : CALL(l, "typeof", checked)));
    }
}

static void unpack_keywords(Lowering *l, const Signature *signature, Core *given, CoreList *steps)
{
    CoreList names = {0};
    Syntax *rest = NULL;
    for (int i = 0; i < signature->keywords.count; i++) {
        const Parameter *keyword = &signature->keywords.items[i];
        if (keyword->collects)
            rest = keyword->pattern;
        else
            PUSH(l, names, vm_core_symbol(l, keyword->pattern->name));
    }
    Core *others = CALL(l, "_without", given, vm_core_tuple_type(l, names));
    if (!rest)
        PUSH(l, *steps, CALL(l, "_reject_keywords", others, vm_core_symbol(l, signature->name)));
    for (int i = 0; i < names.count; i++) {
        const Parameter *keyword = &signature->keywords.items[i];
        Core *name = names.items[i];
        Core *fallback = keyword->initial ? vm_lower_in_scope(l, keyword->initial, false)
                                          : CALL(l, "throw", CALL(l, "UndefKeywordError", name));
        Core *value = CORE(l, CORE_IF, CALL(l, "isdefined", given, name),
                           CALL(l, "getfield", given, name), fallback);
        if (keyword->type) {
            value = vm_temporary(l, steps, value);
            bind_keyword_static(l, signature, keyword, steps, value);
            value = CALL(l, "typeassert", value, vm_lower_expression(l, keyword->type));
        }
        PUSH(l, *steps, vm_write_variable(l, vm_declare(l, keyword->pattern), value));
    }
    if (rest)
        PUSH(l, *steps, vm_write_variable(l, vm_declare(l, rest), CALL(l, "pairs", others)));
}

static Core *lower_body(Lowering *l, const Signature *signature)
{
    Syntax *body = signature->function->children[1];
    vm_declare_assigned(l, body);
    Core *type = signature->result ? vm_lower_expression(l, signature->result) : NULL;
    // A `return` that ends the body needs no jump.
    if (body->kind == SYNTAX_BLOCK && body->count && vm_syntax_last(body)->kind == SYNTAX_RETURN) {
        body = vm_syntax_make(&l->syntax, SYNTAX_BLOCK, body, body->count, body->children);
        body->children[body->count - 1] = vm_syntax_last(body)->children[0];
    }
    // Only a `return` in the body passes through the conversion.
    Target outer = l->function->result;
    l->function->result = vm_new_target(l);
    Core *core = vm_lower_expression(l, body);
    core = vm_label(l, &l->function->result, core);
    l->function->result = outer;
    return type ? CALL(l, "_convert", type, core) : core;
}

static Core *forward_with_defaults(Lowering *l, const Signature *signature, CoreList call)
{
    CoreList steps = {0};
    for (int i = l->function->lambda->parameter_count - 1; i < signature->positional.count; i++) {
        const Parameter *parameter = &signature->positional.items[i];
        if (!parameter->initial)
            break;
        Core *value = vm_lower_in_scope(l, parameter->initial, false);
        bool named = parameter->pattern->kind == SYNTAX_NAME;
        Variable *variable = vm_declare(l, named ? parameter->pattern : vm_hidden_name(l));
        PUSH(l, steps, vm_write_variable(l, variable, value));
        PUSH(l, call, vm_read_variable(l, variable));
    }
    return vm_core_sequence(l, steps, vm_core(l, CORE_CALL, call.count, call.items));
}

// Lowers the method that takes the first `count` parameters.
static CoreMethod lower_method(Lowering *l, const Signature *signature, Captures *captures,
                               int count)
{
    CoreMethod method;
    Syntax *types = tuple_of_types(l, signature, count);
    SyntaxList statics = vm_bound_statics(l, signature->statics, types);
    Function function;
    vm_open_function(l, &function, signature->name, NULL);
    function.scope.barrier = "in a method's signature";
    declare_statics(l, captures, (SyntaxList){0});
    method.signature = vm_close_function(l, vm_lower_where(l, statics.items, statics.count, types));

    vm_open_function(l, &function, signature->name, signature->self);
    function.captures = captures;
    CoreLambda *lambda = function.lambda;
    unsigned flags = signature->function->flags;
    lambda->inlining = flags & SYNTAX_INLINE     ? CORE_INLINE_ALWAYS
                       : flags & SYNTAX_NOINLINE ? CORE_INLINE_NEVER
                                                 : CORE_INLINE_IF_SMALL;
    lambda->parameter_count += count;
    lambda->has_rest = count && signature->positional.items[count - 1].collects;
    lambda->has_keywords = signature->keywords.count > 0;
    for (int i = 0; i < count; i++)
        vm_declare_parameter(l, signature->positional.items[i].pattern);
    declare_statics(l, captures, statics);
    Core *keywords =
        lambda->has_keywords ? vm_read_variable(l, vm_declare_parameter(l, NULL)) : NULL;

    CoreList steps = {0}, call = {0};
    if (keywords) {
        PUSH(l, call, vm_core_library(l, "_with_keywords"));
        PUSH(l, call, keywords);
    }
    bool forwards = count < signature->positional.count;
    for (int i = 0; i <= count; i++) {
        Variable *argument = function.scope.variables.items[i];
        Syntax *pattern = i ? signature->positional.items[i - 1].pattern : NULL;
        if (forwards)
            PUSH(l, call, vm_read_variable(l, argument));
        if (pattern && pattern->kind == SYNTAX_TUPLE) {
            vm_declare_pattern(l, pattern);
            PUSH(l, steps, vm_assign(l, pattern, vm_read_variable(l, argument), false));
        }
    }
    if (keywords && !forwards)
        unpack_keywords(l, signature, keywords, &steps);
    Core *body = forwards ? forward_with_defaults(l, signature, call) : lower_body(l, signature);
    method.lambda = vm_close_function(l, vm_core_sequence(l, steps, body));
    return method;
}

static void lower_methods(Lowering *l, const Signature *signature, Captures *captures,
                          Methods *methods)
{
    const Syntax *outer = l->at;
    l->at = signature->function->children[0];
    int total = signature->positional.count;
    if (total - signature->required > MOST_DEFAULTS)
        vm_syntax_fail(&l->syntax, l->at, "this has more than %d optional arguments",
                       MOST_DEFAULTS);
    for (int count = signature->required; count <= total && !l->syntax.error.message; count++)
        if (count == total || signature->positional.items[count].initial)
            PUSH(l, *methods, lower_method(l, signature, captures, count));
    l->at = outer;
}

// `variable` is the local function that the definitions belong to, or NULL for an anonymous one.
static Core *lower_closure(Lowering *l, Syntax *const *definitions, int count, Variable *variable)
{
    Captures captures = {0};
    const VariableList *outer = &l->function->scope.variables;
    for (int i = 0; i < outer->count; i++) {
        Variable *candidate = outer->items[i];
        bool mentioned = false;
        for (int j = 0; candidate->is_static && j < count; j++)
            mentioned |= vm_syntax_mentions(definitions[j], candidate->name->name);
        if (mentioned && vm_find_variable(l, candidate->name) == candidate)
            PUSH(l, captures.statics, candidate);
    }

    int number = variable || l->source->in_library ? 0 : ++l->front_end->hidden_count;
    const char *name = variable ? variable->name->name : arena_format(&l->scratch, "#%d", number);
    Methods methods = {0};
    for (int i = 0; i < count; i++) {
        Signature signature = read_signature(l, definitions[i], name);
        if (variable && !variable->reassigned)
            signature.self = vm_syntax_signature_call(definitions[i]->children[0])->children[0];
        lower_methods(l, &signature, &captures, &methods);
    }

    CoreList parts = {0};
    for (int i = 0; i < captures.statics.count; i++)
        PUSH(l, parts, vm_captured_value(l, captures.statics.items[i]));
    for (int i = 0; i < captures.variables.count; i++)
        PUSH(l, parts, vm_captured_value(l, captures.variables.items[i]));
    Arena *arena = l->result;
    CoreClosure closure = {
        .name = vm_syntax_intern(&l->syntax, name),
        .static_count = captures.statics.count,
        .capture_count = captures.variables.count,
        .method_count = methods.count,
        .methods = arena_copy(arena, methods.items, methods.count * sizeof *methods.items),
    };
    Core *core = vm_core(l, CORE_CLOSURE, parts.count, parts.items);
    core->closure = arena_copy(arena, &closure, sizeof closure);
    return core;
}

void vm_define_method(Lowering *l, CoreList *steps, Syntax *function, const char *name,
                      bool in_library)
{
    Signature signature = read_signature(l, function, name);
    Syntax *callee = vm_syntax_signature_call(function->children[0])->children[0];
    if (callee->kind == SYNTAX_DECLARE) {
        signature.self = callee->children[0];
        signature.callee_type = callee->children[1];
    } else if (callee->kind == SYNTAX_CURLY) {
        signature.callee_type = SYNTAX(l, SYNTAX_CURLY, vm_library_syntax(l, "Type"), callee);
    } else {
        signature.callee_type = SYNTAX_CALL_OF(l, "_callee_type", callee);
    }

    bool may_capture = !vm_at_top_level(l) || l->scope->variables.count;
    Captures captures = {.first_global = may_capture ? ++l->front_end->hidden_count : 0};
    Methods methods = {0};
    lower_methods(l, &signature, &captures, &methods);
    for (int i = 0; i < captures.variables.count; i++)
        PUSH(l, *steps,
             CALL(l, "_define_constant", vm_core_symbol(l, vm_capture_constant(l, &captures, i)),
                  vm_captured_value(l, captures.variables.items[i])));
    for (int i = 0; i < methods.count; i++)
        PUSH(l, *steps,
             vm_core_define(l, (CoreDefinition){.kind = CORE_DEFINE_METHOD,
                                                .name = name,
                                                .in_library = in_library,
                                                .method = methods.items[i]}));
}

// Gives the syntax that names the function or type which a method is filed under.
static Syntax *filed_under(Syntax *callee)
{
    if (callee->kind == SYNTAX_DECLARE)
        return filed_under(callee->children[1]);
    bool wraps = callee->kind == SYNTAX_CURLY || callee->kind == SYNTAX_WHERE;
    return wraps ? filed_under(callee->children[0]) : callee;
}

static Core *lower_global_function(Lowering *l, Syntax *function, Syntax *callee)
{
    Syntax *owner = filed_under(callee);
    const char *extended = owner->kind == SYNTAX_NAME    ? vm_extended_name(l, owner)
                           : owner->kind == SYNTAX_FIELD ? vm_qualified_name(l, owner)
                                                         : NULL;
    bool is_callable = callee->kind == SYNTAX_DECLARE;
    if (!extended && owner->kind != SYNTAX_NAME && !is_callable)
        return FAIL(l, callee, "syntax error: this is not a function's name");
    const char *name = extended                     ? extended
                       : owner->kind == SYNTAX_NAME ? owner->name
                                                    : vm_syntax_intern(&l->syntax, "#");
    bool has_body = function->children[1]->kind != SYNTAX_ABSENT;
    bool is_own = !extended && callee == owner;
    CoreList steps = {0};
    if (!has_body || is_own)
        PUSH(l, steps,
             vm_core_define(l, (CoreDefinition){.kind = CORE_DEFINE_FUNCTION,
                                                .name = name,
                                                .in_library = extended != NULL}));
    if (has_body)
        vm_define_method(l, &steps, function, name, extended != NULL);
    return vm_core_sequence(l, steps, is_own ? vm_lower_global(l, owner) : vm_core_nothing(l));
}

// All the methods of a local function exist from its first definition on, as in Julia.
Core *vm_lower_function(Lowering *l, Syntax *function)
{
    Syntax *call = vm_syntax_signature_call(function->children[0]);
    if (call->kind == SYNTAX_TUPLE)
        return lower_closure(l, &function, 1, NULL);
    Syntax *callee = call->kind == SYNTAX_CALL ? call->children[0] : call;
    Variable *variable = callee->kind == SYNTAX_NAME ? vm_find_local(l, callee) : NULL;
    if (!variable)
        return lower_global_function(l, function, callee);
    if (variable->arrives_set)
        return FAIL(l, callee, "methods cannot be added to the parameter `%s`", callee->name);
    SyntaxList methods = variable->methods;
    if (!methods.count && variable->assigned)
        return vm_read_variable(l, variable);
    if (!methods.count && function->children[1]->kind != SYNTAX_ABSENT)
        return vm_refuse_construct(l, callee, "methods of one local function in different branches",
                                   "assign an anonymous function in each: f = x -> ...");
    variable->methods.count = 0;
    return vm_write_variable(l, variable, lower_closure(l, methods.items, methods.count, variable));
}
