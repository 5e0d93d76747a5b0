// Assignment in all its forms, and declarations.
//
// The value of an assignment is its right side, before any conversion. The right side is evaluated
// before any part of the left.
#include "vm/lower/lowering.h"

enum { MOST_TARGETS = 256 };

static Core *declare(Lowering *l, const char *builtin, const char *name, Core *value)
{
    if (l->function->outer)
        return FAIL(l, l->at, "a constant or a global's type cannot be declared in a function");
    return CALL(l, builtin, vm_core_symbol(l, name), value);
}

static Core *assign_name(Lowering *l, const Syntax *name, Core *value, bool constant)
{
    if (vm_syntax_discards(name))
        return value;
    Variable *variable = vm_find_local(l, name);
    if (constant && variable)
        return FAIL(l, name, "the local variable `%s` cannot be `const`", name->name);
    if (variable && !variable->type)
        return vm_write_variable(l, variable, value);
    if (!variable && !constant) {
        Core *assignment = CORE(l, CORE_SET_GLOBAL, value);
        assignment->name = name->name;
        return assignment;
    }
    if (constant && !l->source->interactive)
        return declare(l, "_define_constant", name->name, value);

    CoreList steps = {0};
    value = vm_temporary(l, &steps, value);
    PUSH(l, steps,
         constant ? declare(l, "_define_constant", name->name, value)
                  : vm_write_variable(
                        l, variable,
                        CALL(l, "_convert", vm_lower_expression(l, variable->type), value)));
    return vm_core_sequence(l, steps, value);
}

// A local's type was noted when its scope was scanned.
static Core *assign_typed(Lowering *l, Syntax *declaration, Core *value, bool constant)
{
    Syntax *name = declaration->children[0], *type = declaration->children[1];
    if (name->kind != SYNTAX_NAME || constant)
        return vm_assign(l, name, CALL(l, "_convert", vm_lower_expression(l, type), value),
                         constant);
    if (vm_find_local(l, name))
        return assign_name(l, name, value, false);
    Core *typed = declare(l, "_declare_global", name->name, vm_lower_expression(l, type));
    return CORE(l, CORE_BLOCK, typed, assign_name(l, name, value, false));
}

static void assign_properties(Lowering *l, CoreList *steps, const Syntax *names, Core *value,
                              bool constant)
{
    for (int i = 0; i < names->count; i++) {
        Syntax *target = names->children[i];
        Syntax *name = target->kind == SYNTAX_DECLARE ? target->children[0] : target;
        if (name->kind != SYNTAX_NAME) {
            vm_syntax_fail(&l->syntax, target, "syntax error: expected a property's name");
            return;
        }
        Core *property = CALL(l, "getproperty", value, vm_core_symbol(l, name->name));
        PUSH(l, *steps, vm_assign(l, target, property, constant));
    }
}

// The library turns any iterable into something whose fields are its first elements. It is told
// how many by a tuple of their positions, which has their number in its type.
static void assign_elements(Lowering *l, CoreList *steps, const Syntax *targets, Core *value,
                            bool constant)
{
    CoreList before = {0}, after = {0};
    int rest = -1;
    if (targets->count > MOST_TARGETS)
        vm_syntax_fail(&l->syntax, targets, "this assigns more than %d values", MOST_TARGETS);
    for (int i = 0; i < targets->count; i++) {
        if (targets->children[i]->kind == SYNTAX_SPLAT && rest < 0)
            rest = i;
        else if (rest < 0)
            PUSH(l, before, vm_core_integer(l, i + 1));
        else
            PUSH(l, after, vm_core_integer(l, i - rest));
    }
    Core *positions = vm_core_call(l, "tuple", before);
    Core *fields = vm_temporary(
        l, steps,
        rest < 0 ? CALL(l, "_unpack", value, positions)
                 : CALL(l, "_unpack_with_rest", value, positions, vm_core_call(l, "tuple", after)));
    for (int i = 0; i < targets->count; i++) {
        Syntax *target = i == rest ? targets->children[i]->children[0] : targets->children[i];
        Core *element = CALL(l, "getfield", fields, vm_core_integer(l, i + 1));
        PUSH(l, *steps, vm_assign(l, target, element, constant));
    }
}

Core *vm_assign(Lowering *l, Syntax *target, Core *value, bool constant)
{
    CoreList steps = {0};
    switch (target->kind) {
    case SYNTAX_NAME:
        return assign_name(l, target, value, constant);
    case SYNTAX_DECLARE:
        return assign_typed(l, target, value, constant);
    case SYNTAX_TUPLE:
        value = vm_temporary(l, &steps, value);
        if (target->count == 1 && vm_syntax_parameters(target))
            assign_properties(l, &steps, target->children[0], value, constant);
        else
            assign_elements(l, &steps, target, value, constant);
        break;
    case SYNTAX_FIELD: {
        const char *qualified = vm_qualified_name(l, target);
        if (qualified && constant && l->source->in_library)
            return declare(l, "_define_constant", qualified, value);
        if (qualified || constant)
            return FAIL(l, target, "`%s` cannot be assigned in this way", target->name);
        value = vm_hold(l, &steps, value);
        PUSH(l, steps,
             CALL(l, "setproperty!", vm_lower_expression(l, target->children[0]),
                  vm_core_symbol(l, target->name), value));
        break;
    }
    case SYNTAX_INDEX: {
        value = vm_hold(l, &steps, value);
        CoreList arguments = vm_lower_arguments(l, vm_resolve_index(l, &steps, target, false), 0);
        PUSH(l, arguments, value);
        memmove(arguments.items + 2, arguments.items + 1, (arguments.count - 2) * sizeof value);
        arguments.items[1] = value;
        PUSH(l, steps, vm_core_call(l, "setindex!", arguments));
        break;
    }
    default:
        return FAIL(l, target, "syntax error: this cannot be assigned to");
    }
    return vm_core_sequence(l, steps, value);
}

// Gives the same field or index, with its parts evaluated now.
static Syntax *hold_target(Lowering *l, CoreList *steps, Syntax *target)
{
    if (target->kind == SYNTAX_INDEX)
        return vm_resolve_index(l, steps, target, true);
    if (target->kind != SYNTAX_FIELD)
        return target;
    Syntax *field = vm_syntax_childless_copy(&l->syntax, target);
    vm_syntax_add(&l->syntax, field, vm_hold_syntax(l, steps, target->children[0]));
    return field;
}

Core *vm_lower_assignment(Lowering *l, Syntax *assignment, bool constant)
{
    Syntax *target = assignment->children[0], *source = assignment->children[1];
    CoreList steps = {0}, values = {0};
    if (target->kind == SYNTAX_CURLY) {
        Core *alias = vm_lower_where(l, target->children + 1, target->count - 1, source);
        return vm_assign(l, target->children[0], alias, constant || vm_at_top_level(l));
    }
    if (target->kind == SYNTAX_TUPLE && source->kind == SYNTAX_TUPLE &&
        target->count == source->count && vm_is_plain_list(target) && vm_is_plain_list(source)) {
        for (int i = 0; i < source->count; i++)
            PUSH(l, values, vm_temporary(l, &steps, vm_lower_expression(l, source->children[i])));
        for (int i = 0; i < target->count; i++)
            PUSH(l, steps, vm_assign(l, target->children[i], values.items[i], constant));
        return vm_core_sequence(l, steps, vm_core_call(l, "tuple", values));
    }
    return vm_assign(l, target, vm_lower_expression(l, source), constant);
}

Core *vm_lower_update(Lowering *l, Syntax *update)
{
    bool dotted = update->flags & SYNTAX_DOTTED;
    CoreList steps = {0};
    Syntax *target = update->children[0], *value = update->children[1];
    target = dotted && target->kind != SYNTAX_INDEX ? vm_hold_syntax(l, &steps, target)
                                                    : hold_target(l, &steps, target);
    if (update->name) {
        Syntax *operation = vm_syntax_name(&l->syntax, update, update->name);
        operation->context = update->context;
        value = SYNTAX(l, dotted ? SYNTAX_BROADCAST : SYNTAX_CALL, operation, target, value);
    }
    if (!dotted)
        return vm_core_sequence(
            l, steps, vm_lower_assignment(l, SYNTAX(l, SYNTAX_ASSIGN, target, value), false));

    bool indexed = target->kind == SYNTAX_INDEX;
    Syntax *call = SYNTAX_CALL_OF(l, indexed ? "_materialize_at!" : "_materialize!",
                                  vm_lazy_broadcast(l, value));
    for (int i = 0; i < (indexed ? target->count : 1); i++)
        vm_syntax_add(&l->syntax, call, indexed ? target->children[i] : target);
    return vm_core_sequence(l, steps, vm_lower_expression(l, call));
}

// Which names are local or global was settled when the scope was scanned.
Core *vm_lower_declaration(Lowering *l, Syntax *declaration)
{
    Syntax *subject = declaration->children[0];
    if (declaration->kind == SYNTAX_CONST) {
        subject = subject->kind == SYNTAX_GLOBAL ? subject->children[0] : subject;
        if (subject->kind != SYNTAX_ASSIGN)
            return FAIL(l, declaration, "syntax error: `const` needs an assignment");
        return vm_lower_assignment(l, subject, true);
    }
    if (subject->kind == SYNTAX_DECLARE && subject->children[0]->kind == SYNTAX_NAME &&
        declaration->kind == SYNTAX_GLOBAL)
        return declare(l, "_declare_global", subject->children[0]->name,
                       vm_lower_expression(l, subject->children[1]));
    if (subject->kind == SYNTAX_NAME || subject->kind == SYNTAX_TUPLE ||
        subject->kind == SYNTAX_DECLARE)
        return vm_core_nothing(l);
    if (subject->kind != SYNTAX_ASSIGN && subject->kind != SYNTAX_UPDATE &&
        subject->kind != SYNTAX_FUNCTION && subject->kind != SYNTAX_CONST)
        return FAIL(l, subject, "syntax error: expected a name or an assignment");
    return vm_lower_expression(l, subject);
}
