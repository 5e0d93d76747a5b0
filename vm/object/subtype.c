// Decides `sub <: super`. It allocates nothing and takes no lock.
//
// A variable on the left stands for every type within its bounds. One on the right is an unknown
// that the comparison solves for: inside Vector{T} it must equal what it meets, and as a tuple's
// element it need only cover it. An unknown that only covers, and does so twice, must cover one
// concrete type: that is why f(::T, ::T) rejects (1, 2.0). What it covers as the very bound of
// another unknown does not count for that.
#include "vm/object/object.h"
#include "vm/object/runtime.h"

#include <string.h>

enum { MOST_COVERED = 4 };

typedef struct Unknown {
    VmType *variable, *equals;
    VmType *covered[MOST_COVERED];
    int covered_count, uses;
    struct Unknown *outer;
} Unknown;

typedef struct Solver {
    const VmRuntime *vm;
    int count, wanted;
    int invariant_depth;
    VmType **values;
    Unknown *innermost; // `count` of them, each in the frame of the function that added it.
} Solver;

static bool subtype(Solver *solver, VmType *sub, VmType *super);

static Unknown *find_unknown(Solver *solver, const VmType *type)
{
    Unknown *unknown = type->kind == VM_TYPE_VARIABLE ? solver->innermost : NULL;
    while (unknown && unknown->variable != type)
        unknown = unknown->outer;
    return unknown;
}

// Gives the solver for the scope of one more unknown.
static Solver with_unknown(Solver solver, Unknown *unknown)
{
    unknown->outer = solver.innermost;
    solver.innermost = unknown;
    solver.count++;
    return solver;
}

static bool is_below_bound(Solver *solver, const Unknown *unknown, VmType *type)
{
    Unknown *bound = find_unknown(solver, unknown->variable->upper);
    int uses = bound ? bound->uses : 0;
    bool fits = subtype(solver, type, unknown->variable->upper);
    if (bound)
        bound->uses = uses;
    return fits;
}

static bool must_equal(Solver *solver, Unknown *unknown, VmType *type)
{
    if (unknown->equals)
        return vm_same_type(solver->vm, type, unknown->equals);
    unknown->equals = type;
    VmType *lower = unknown->variable->lower;
    solver->invariant_depth++;
    bool fits = is_below_bound(solver, unknown, type);
    solver->invariant_depth--;
    return fits && (lower->is_open || vm_is_bottom(lower) || vm_subtype(solver->vm, lower, type));
}

static bool must_cover(Solver *solver, Unknown *unknown, VmType *type)
{
    if (unknown->equals)
        return vm_subtype(solver->vm, type, unknown->equals);
    if (!is_below_bound(solver, unknown, type))
        return false;
    if (type->is_exact && type->family == solver->vm->type_family)
        type = vm_type_of(type->parameters[0]);
    unknown->uses++;
    for (int i = 0; i < unknown->covered_count; i++)
        if (unknown->covered[i] == type)
            return true;
    if (unknown->covered_count == MOST_COVERED)
        return false;
    unknown->covered[unknown->covered_count++] = type;
    return true;
}

static bool solve(const Solver *solver, const Unknown *unknown, VmType **value)
{
    *value = unknown->equals;
    for (int i = 0; *value && i < unknown->covered_count; i++)
        if (!vm_subtype(solver->vm, unknown->covered[i], *value))
            return false;
    if (*value || unknown->covered_count == 0)
        return true;
    VmType *only = unknown->covered[0];
    if (unknown->covered_count == 1 && (only->is_exact || only->is_kind))
        *value = only;
    return unknown->uses <= 1 ||
           (unknown->covered_count == 1 && (*value || only->kind == VM_TYPE_VARIABLE));
}

static bool equal(Solver *solver, VmType *a, VmType *b)
{
    Unknown *unknown = find_unknown(solver, b);
    if (unknown)
        return must_equal(solver, unknown, a);
    if (a == b && !b->is_open)
        return true;
    if (a->kind != b->kind || a->kind == VM_TYPE_VARIABLE || a->kind == VM_TYPE_VALUE)
        return a == b;
    if (a->kind == VM_TYPE_UNION)
        return subtype(solver, a, b) && (b->is_open || vm_subtype(solver->vm, b, a));
    if (a->kind == VM_TYPE_WHERE) {
        if (!equal(solver, a->variable->upper, b->variable->upper) ||
            !equal(solver, a->variable->lower, b->variable->lower))
            return false;
        Unknown renamed = {.variable = b->variable, .equals = a->variable};
        Solver inner = with_unknown(*solver, &renamed);
        return equal(&inner, a->body, b->body);
    }
    if (a->count != b->count || (a->kind == VM_TYPE_DATA && a->family != b->family))
        return false;
    for (int i = 0; i < a->count; i++)
        if (!equal(solver, a->parameters[i], b->parameters[i]))
            return false;
    return true;
}

static VmType *vararg_of(const VmType *tuple)
{
    VmType *last = tuple->count ? tuple->parameters[tuple->count - 1] : NULL;
    return last && last->kind == VM_TYPE_VARARG ? last : NULL;
}

static bool tuple_subtype(Solver *solver, VmType *sub, VmType *super)
{
    VmType *sub_rest = vararg_of(sub), *rest = vararg_of(super);
    int sub_fixed = sub->count - (sub_rest != NULL), fixed = super->count - (rest != NULL);
    if (sub_fixed < fixed || (!rest && (sub_rest || sub_fixed > fixed)))
        return false;
    for (int i = 0; i < sub_fixed; i++)
        if (!subtype(solver, sub->parameters[i],
                     i < fixed ? super->parameters[i] : rest->parameters[0]))
            return false;
    // A Vararg stands for several elements, and two are enough to make an unknown diagonal.
    for (int i = 0; sub_rest && i < 2; i++)
        if (!subtype(solver, sub_rest->parameters[0], rest->parameters[0]))
            return false;
    if (!rest || rest->count == 1)
        return true;
    if (!sub_rest)
        return equal(solver, solver->vm->lengths[sub_fixed - fixed], rest->parameters[1]);
    return equal(solver, sub_rest->count == 2 ? sub_rest->parameters[1] : rest->parameters[1],
                 rest->parameters[1]);
}

static bool data_subtype(Solver *solver, VmType *sub, VmType *super)
{
    const VmRuntime *vm = solver->vm;
    if (super->is_kind && sub->family == vm->type_family)
        return sub->is_exact && vm_type_of(sub->parameters[0]) == super;
    if (sub->is_kind && super->family == vm->type_family) {
        Unknown *unknown = find_unknown(solver, super->parameters[0]);
        return unknown && sub != vm->types.type_variable && sub != vm->types.vararg &&
               must_equal(solver, unknown, vm->type_family->template->parameters[0]);
    }
    sub = vm_ancestor_in(sub, super->family);
    if (!sub)
        return false;
    return sub->family == vm->tuple_family ? tuple_subtype(solver, sub, super)
                                           : equal(solver, sub, super);
}

static bool where_subtype(Solver *solver, VmType *sub, VmType *super)
{
    Unknown unknown = {.variable = super->variable};
    Solver inner = with_unknown(*solver, &unknown);
    VmType *value = NULL;
    bool holds = subtype(&inner, sub, super->body) && solve(solver, &unknown, &value);
    if (solver->count < solver->wanted)
        solver->values[solver->count] = value;
    return holds;
}

// A member that fails must leave no trace in the unknowns. Members that have unknowns are tried
// last, so that `nothing` does not become the T of Union{Nothing, T}.
static bool subtype_of_a_member(Solver *solver, VmType *sub, VmType *super)
{
    Unknown before[solver->count + 1], *saved = before;
    for (const Unknown *each = solver->innermost; each; each = each->outer)
        *saved++ = *each;
    for (int open = 0; open <= super->is_open; open++)
        for (int i = 0; i < super->count; i++) {
            if (super->parameters[i]->is_open != open)
                continue;
            if (subtype(solver, sub, super->parameters[i]))
                return true;
            saved = before;
            for (Unknown *each = solver->innermost; each; each = each->outer)
                *each = *saved++;
        }
    return false;
}

// Tuple{Union{A, B}} is the same type as Union{Tuple{A}, Tuple{B}}.
static bool each_case_is_subtype(Solver *solver, VmType *tuple, VmType *super)
{
    int at = 0;
    while (at < tuple->count &&
           (tuple->parameters[at]->kind != VM_TYPE_UNION || tuple->parameters[at]->is_guess))
        at++;
    if (at == tuple->count)
        return false;
    VmType one_case = *tuple, *elements[tuple->count];
    one_case.parameters = memcpy(elements, tuple->parameters, sizeof elements);
    for (int i = 0; i < tuple->parameters[at]->count; i++) {
        elements[at] = tuple->parameters[at]->parameters[i];
        // An unknown must not come to refer to this case, which lives on the stack.
        if (super->is_open || !subtype(solver, &one_case, super))
            return false;
    }
    return true;
}

// Vector is no AbstractVector{T} for any one T, so it does not match Type{<:AbstractVector{T}}.
static bool escapes(const Solver *solver, const VmType *variable)
{
    for (Unknown *each = solver->innermost; solver->invariant_depth && each; each = each->outer)
        if (each->equals && vm_mentions(each->equals, variable))
            return true;
    return false;
}

static bool subtype(Solver *solver, VmType *sub, VmType *super)
{
    if (super == solver->vm->types.any || (sub == super && !super->is_open))
        return true;
    Unknown *unknown = find_unknown(solver, super);
    if (unknown)
        return must_cover(solver, unknown, sub);
    if (sub->kind == VM_TYPE_UNION) {
        for (int i = 0; i < sub->count; i++)
            if (!subtype(solver, sub->parameters[i], super))
                return false;
        return true;
    }
    if (sub->kind == VM_TYPE_WHERE)
        return subtype(solver, sub->body, super) && !escapes(solver, sub->variable);
    if (super->kind == VM_TYPE_WHERE && sub->kind != VM_TYPE_VARIABLE)
        return where_subtype(solver, sub, super);
    if (super->kind == VM_TYPE_UNION && subtype_of_a_member(solver, sub, super))
        return true;
    if (super->kind == VM_TYPE_UNION && sub->kind == VM_TYPE_DATA &&
        sub->family == solver->vm->tuple_family)
        return each_case_is_subtype(solver, sub, super);
    if (sub->kind == VM_TYPE_VARIABLE)
        return sub == super || subtype(solver, sub->upper, super);
    return sub->kind == VM_TYPE_DATA && super->kind == VM_TYPE_DATA &&
           data_subtype(solver, sub, super);
}

bool vm_match(const VmRuntime *vm, VmType *sub, VmType *super, VmType **values, int count)
{
    Solver solver = {.vm = vm, .wanted = count, .values = values};
    for (int i = 0; i < count; i++)
        values[i] = NULL;
    return subtype(&solver, sub, super);
}

bool vm_subtype(const VmRuntime *vm, VmType *sub, VmType *super)
{
    return sub == super || vm_match(vm, sub, super, NULL, 0);
}

bool vm_same_type(const VmRuntime *vm, VmType *a, VmType *b)
{
    return a == b || equal(&(Solver){.vm = vm}, a, b);
}

bool vm_isa(const VmRuntime *vm, const void *object, VmType *type)
{
    VmType *actual = vm_type_of(object);
    if (actual->is_kind) {
        VmType *parameter = (VmType *)object;
        VmType singleton = {.is_exact = true, .count = 1, .parameters = &parameter};
        singleton.family = vm->type_family;
        singleton.supertype = vm->types.any;
        return vm_subtype(vm, &singleton, type);
    }
    if (type->kind == VM_TYPE_DATA && type->count == 0 && type->family != vm->tuple_family) {
        while (actual && actual != type)
            actual = actual->supertype;
        return actual != NULL;
    }
    return vm_subtype(vm, actual, type);
}
