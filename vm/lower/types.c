// Type expressions, and the definitions of types with their constructors.
#include "vm/lower/lowering.h"

typedef struct Bounds {
    Syntax *name, *lower, *upper;
} Bounds;

// Reads `T`, `T <: U`, `T >: L` or `L <: T <: U`.
static Bounds read_bounds(Lowering *l, Syntax *declaration)
{
    Syntax **parts = declaration->children;
    Bounds bounds = {.name = declaration};
    if (vm_syntax_is_call(declaration, "<:", 2))
        bounds = (Bounds){.name = parts[1], .upper = parts[2]};
    else if (vm_syntax_is_call(declaration, ">:", 2))
        bounds = (Bounds){.name = parts[1], .lower = parts[2]};
    else if (declaration->kind == SYNTAX_COMPARISON && declaration->count == 5 &&
             vm_syntax_is_name(parts[1], "<:") && vm_syntax_is_name(parts[3], "<:"))
        bounds = (Bounds){parts[2], parts[0], parts[4]};
    if (bounds.name->kind == SYNTAX_NAME)
        return bounds;
    vm_syntax_fail(&l->syntax, declaration, "syntax error: this is not a type parameter");
    return (Bounds){.name = vm_hidden_name(l)};
}

Syntax *vm_type_variable_name(Lowering *l, Syntax *declaration)
{
    return read_bounds(l, declaration).name;
}

// Gives the type parameters that the types mention, directly or through the bounds of others.
SyntaxList vm_bound_statics(Lowering *l, SyntaxList statics, const Syntax *types)
{
    SyntaxList bound = {0};
    for (int i = statics.count - 1; i >= 0; i--) {
        const char *name = vm_type_variable_name(l, statics.items[i])->name;
        bool mentioned = vm_syntax_mentions(types, name);
        for (int j = 0; j < bound.count; j++)
            mentioned |= vm_syntax_mentions(bound.items[j], name);
        if (!mentioned)
            continue;
        PUSH(l, bound, NULL);
        memmove(bound.items + 1, bound.items, (bound.count - 1) * sizeof *bound.items);
        bound.items[0] = statics.items[i];
    }
    return bound;
}

Core *vm_lower_where(Lowering *l, Syntax *const *variables, int count, Syntax *body)
{
    if (!count)
        return vm_lower_expression(l, body);
    if (count > VM_SYNTAX_DEEPEST)
        return FAIL(l, body, "this has more than %d type parameters", VM_SYNTAX_DEEPEST);
    Bounds bounds = read_bounds(l, variables[0]);
    Core *lower = bounds.lower ? vm_lower_expression(l, bounds.lower)
                               : CALL(l, "_apply_type", vm_core_library(l, "Union"));
    Core *upper = bounds.upper ? vm_lower_expression(l, bounds.upper) : vm_core_library(l, "Any");
    Scope scope;
    vm_open_scope(l, &scope, false);
    int index = vm_declare_parameter(l, bounds.name)->index;
    Core *inner = vm_close_scope(l, vm_lower_where(l, variables + 1, count - 1, body));
    Core *where = CORE(l, CORE_WHERE, lower, upper, inner);
    where->variable = index;
    return where;
}

// `Vector{<:Real}` is `Vector{T} where T <: Real`.
Core *vm_lower_curly(Lowering *l, Syntax *curly)
{
    Syntax *plain = vm_syntax_childless_copy(&l->syntax, curly);
    SyntaxList variables = {0};
    for (int i = 0; i < curly->count; i++) {
        Syntax *parameter = curly->children[i];
        if (vm_syntax_is_call(parameter, "<:", 1) || vm_syntax_is_call(parameter, ">:", 1)) {
            Syntax *name = vm_hidden_name(l), **parts = parameter->children;
            PUSH(l, variables, SYNTAX(l, SYNTAX_CALL, parts[0], name, parts[1]));
            parameter = name;
        }
        vm_syntax_add(&l->syntax, plain, parameter);
    }
    if (variables.count)
        return vm_lower_where(l, variables.items, variables.count, plain);
    if (vm_is_too_wide(l, curly, curly->count - 2, "parameters"))
        return vm_core_nothing(l);
    if (curly->count == 3 && vm_syntax_is_literal(curly->children[2], CORE_INT64) &&
        curly->children[2]->literal.bits > 1 &&
        (vm_means_library(l, curly->children[0], "Array") ||
         vm_means_library(l, curly->children[0], "AbstractArray")))
        vm_refuse_name(l, curly, "Matrix");
    return vm_core_call(l, "_apply_type", vm_lower_arguments(l, curly, 0));
}

// What a struct's definition says.
typedef struct Layout {
    Syntax *name;
    SyntaxList parameters;
    LIST_OF(const char *) names;
    LIST_OF(bool) constants;
    SyntaxList field_types; // Absent where a field has none.
    SyntaxList constructors;
    Syntax *current; // What the constructor being lowered is called, such as `Point{T}`.
    int fewest_fields;
} Layout;

Core *vm_lower_new(Lowering *l, Syntax *call)
{
    Layout *layout = l->constructed;
    Syntax *callee = call->children[0], *type = layout->name;
    if (callee->kind == SYNTAX_CURLY) {
        type = vm_syntax_make(&l->syntax, SYNTAX_CURLY, callee, callee->count, callee->children);
        type->children[0] = layout->name;
    } else if (layout->current->kind == SYNTAX_CURLY) {
        type = layout->current;
    } else if (layout->parameters.count) {
        return FAIL(l, call, "`new` needs the type's parameters, as in `new{T}(...)`");
    }
    CoreList arguments = {0}, values = vm_lower_arguments(l, call, 1);
    Core *concrete = vm_lower_expression(l, type);
    PUSH(l, arguments, concrete);
    bool splats = false;
    int count = 0;
    for (int i = 0; i < values.count; i++) {
        splats |= values.items[i]->kind == CORE_SPLAT;
        count += values.items[i]->kind != CORE_SPLAT;
    }
    if (count > layout->field_types.count)
        return FAIL(l, call, "`new` has more arguments than the type has fields");
    if (count < layout->fewest_fields)
        layout->fewest_fields = count;
    for (int i = 0; i < values.count; i++) {
        Core *value = values.items[i];
        if (!splats && layout->field_types.items[i]->kind != SYNTAX_ABSENT)
            value = CALL(l, "_convert", CALL(l, "fieldtype", concrete, vm_core_integer(l, i + 1)),
                         value);
        PUSH(l, arguments, value);
    }
    return vm_core_call(l, splats ? "_new_converted" : "_new", arguments);
}

Syntax *vm_type_header(Syntax *definition)
{
    Syntax *header = definition->children[0];
    return vm_syntax_is_call(header, "<:", 2) ? header->children[1] : header;
}

static void read_member(Lowering *l, Layout *layout, Syntax *member, bool is_mutable)
{
    if (member->kind == SYNTAX_BLOCK) {
        for (int i = 0; i < member->count; i++)
            read_member(l, layout, member->children[i], is_mutable);
        return;
    }
    if (member->kind == SYNTAX_FUNCTION && member->children[1]->kind != SYNTAX_ABSENT &&
        vm_syntax_signature_call(member->children[0])->kind == SYNTAX_CALL) {
        PUSH(l, layout->constructors, member);
        return;
    }
    if (vm_syntax_is_string(member))
        return;
    bool constant = member->kind == SYNTAX_CONST;
    if (constant && !is_mutable)
        vm_syntax_fail(&l->syntax, member, "only a mutable struct has `const` fields");
    Syntax *field = constant ? member->children[0] : member;
    Syntax *name = field->kind == SYNTAX_DECLARE ? field->children[0] : field;
    if (field->kind == SYNTAX_ASSIGN)
        vm_syntax_fail(&l->syntax, field, "a field has a default only under `Base.@kwdef`");
    if (name->kind != SYNTAX_NAME)
        vm_syntax_fail(&l->syntax, field, "syntax error: expected a field or a constructor");
    if (vm_is_too_wide(l, field, layout->names.count + 1, "fields"))
        return;
    for (int i = 0; i < layout->names.count; i++)
        if (layout->names.items[i] == name->name)
            vm_syntax_fail(&l->syntax, name, "two fields are named `%s`", name->name);
    LIST_PUSH(l->result, layout->names, name->name);
    LIST_PUSH(l->result, layout->constants, constant);
    PUSH(l, layout->field_types,
         field == name ? vm_syntax_leaf(&l->syntax, SYNTAX_ABSENT, field) : field->children[1]);
}

// Gives `Name{T}` with `head` for the name, or just `head` if the type has no parameters.
static Syntax *with_parameters(Lowering *l, const Layout *layout, Syntax *head)
{
    if (layout->parameters.count)
        head = SYNTAX(l, SYNTAX_CURLY, head);
    for (int i = 0; i < layout->parameters.count; i++)
        vm_syntax_add(&l->syntax, head, vm_type_variable_name(l, layout->parameters.items[i]));
    return head;
}

// The exact constructor takes the fields' own types and infers the parameters; the other converts.
static void add_default_constructor(Lowering *l, Layout *layout, bool exact)
{
    Syntax *type = with_parameters(l, layout, layout->name);
    Syntax *signature = SYNTAX(l, SYNTAX_CALL, exact ? layout->name : type);
    Syntax *body =
        exact ? SYNTAX_CALL_OF(l, "_new", type)
              : SYNTAX(l, SYNTAX_CALL, with_parameters(l, layout, vm_library_syntax(l, "new")));
    bool typed = false;
    for (int i = 0; i < layout->names.count; i++) {
        Syntax *name = vm_hidden_name(l), *field_type = layout->field_types.items[i];
        name->name = layout->names.items[i];
        bool declared =
            exact && field_type->kind != SYNTAX_ABSENT && !vm_syntax_is_name(field_type, "Any");
        typed |= declared;
        vm_syntax_add(&l->syntax, signature,
                      declared ? SYNTAX(l, SYNTAX_DECLARE, name, field_type) : name);
        vm_syntax_add(&l->syntax, body, name);
    }
    Syntax *where = SYNTAX(l, SYNTAX_WHERE, signature);
    for (int i = 0; i < layout->parameters.count; i++)
        vm_syntax_add(&l->syntax, where, layout->parameters.items[i]);
    int inferable = vm_bound_statics(l, layout->parameters, signature).count;
    if (!exact || (typed && inferable == layout->parameters.count))
        PUSH(l, layout->constructors, SYNTAX(l, SYNTAX_FUNCTION, where, body));
}

static void open_type_function(Lowering *l, Function *function, const char *name)
{
    vm_open_function(l, function, name, NULL);
    function->scope.barrier = "in a type's definition";
}

static const CoreLambda *lower_field_types(Lowering *l, const Layout *layout, const char *name)
{
    Function function;
    open_type_function(l, &function, name);
    function.lambda->static_count = layout->parameters.count;
    for (int i = 0; i < layout->parameters.count; i++)
        vm_declare_parameter(l, vm_type_variable_name(l, layout->parameters.items[i]))->is_static =
            true;
    CoreList types = {0};
    for (int i = 0; i < layout->names.count; i++) {
        Syntax *type = layout->field_types.items[i];
        PUSH(l, types,
             type->kind == SYNTAX_ABSENT ? vm_core_library(l, "Any")
                                         : vm_lower_expression(l, type));
    }
    return vm_close_function(l, vm_core_tuple_type(l, types));
}

Core *vm_lower_type_definition(Lowering *l, Syntax *syntax)
{
    Syntax *header = vm_type_header(syntax);
    Layout layout = {.name = header->kind == SYNTAX_CURLY ? header->children[0] : header};
    for (int i = 1; header->kind == SYNTAX_CURLY && i < header->count; i++)
        PUSH(l, layout.parameters, header->children[i]);
    bool in_library = l->source->in_library;
    const char *name = vm_syntax_path(&l->syntax, layout.name);
    if (!name || (layout.name->kind != SYNTAX_NAME && !in_library))
        return FAIL(l, header, "syntax error: this is not a type's name");
    CoreDefinition definition = {.kind = CORE_DEFINE_ABSTRACT,
                                 .name = name,
                                 .in_library = in_library,
                                 .parameter_count = layout.parameters.count,
                                 .is_mutable = syntax->flags & SYNTAX_MUTABLE};

    Function function;
    open_type_function(l, &function, name);
    Syntax *supertype = header == syntax->children[0] ? vm_library_syntax(l, "Any")
                                                      : syntax->children[0]->children[2];
    definition.supertype = vm_close_function(
        l, vm_lower_where(l, layout.parameters.items, definition.parameter_count, supertype));
    if (syntax->kind == SYNTAX_ABSTRACT)
        return vm_core_define(l, definition);

    read_member(l, &layout, syntax->children[1], definition.is_mutable);
    if (l->syntax.error.message)
        return vm_core_nothing(l);
    if (!layout.constructors.count) {
        add_default_constructor(l, &layout, true);
        add_default_constructor(l, &layout, false);
    }
    layout.fewest_fields = layout.names.count;
    Layout *outer = l->constructed;
    l->constructed = &layout;
    CoreList steps = {0};
    PUSH(l, steps, NULL); // The type comes first, but its constructors decide part of it.
    for (int i = 0; i < layout.constructors.count; i++) {
        Syntax *constructor = layout.constructors.items[i];
        Syntax *callee = vm_syntax_signature_call(constructor->children[0])->children[0];
        if (callee->kind == SYNTAX_NAME && callee->name != name)
            vm_refuse_construct(l, callee, "functions other than constructors inside a struct",
                                "define it after the struct");
        layout.current = callee;
        vm_define_method(l, &steps, constructor, name, in_library);
    }
    l->constructed = outer;

    definition.kind = CORE_DEFINE_STRUCT;
    definition.fields = lower_field_types(l, &layout, name);
    definition.field_count = layout.names.count;
    definition.field_names = layout.names.items;
    definition.field_is_const = layout.constants.items;
    definition.always_initialized = layout.fewest_fields;
    steps.items[0] = vm_core_define(l, definition);
    return vm_core(l, CORE_BLOCK, steps.count, steps.items);
}
