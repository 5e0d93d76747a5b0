// Makes and interns types.
#include "vm/object/object.h"
#include "vm/object/runtime.h"

#include <string.h>
#include <sys/param.h>

static VmType *new_type(VmRuntime *vm, VmTypeKind kind)
{
    VmType *kinds[] = {
        [VM_TYPE_DATA] = vm->types.data_type,  [VM_TYPE_UNION] = vm->types.union_type,
        [VM_TYPE_WHERE] = vm->types.union_all, [VM_TYPE_VARIABLE] = vm->types.type_variable,
        [VM_TYPE_VARARG] = vm->types.vararg,   [VM_TYPE_VALUE] = vm->types.data_type,
    };
    VmType *type = vm_allocate_permanent(vm, kinds[kind], sizeof *type);
    type->kind = kind;
    type->id = ++vm->type_count;
    if (type->id > VM_MOST_TYPES)
        vm->budget.excess = "the program has made more than 2,000,000 types and specialisations";
    return type;
}

typedef struct Key {
    const VmRuntime *vm;
    VmTypeKind kind;
    const void *head; // The family, or the value.
    VmType **parameters;
    int count;
} Key;

static bool has_key(const void *item, const void *wanted)
{
    const VmType *type = item;
    const Key *key = wanted;
    if (type->kind != key->kind || type->count != key->count)
        return false;
    if (key->kind == VM_TYPE_VALUE)
        return vm_identical(key->vm, type->value, key->head);
    for (int i = 0; i < key->count; i++)
        if (type->parameters[i] != key->parameters[i])
            return false;
    return key->kind != VM_TYPE_DATA || type->family == key->head;
}

// Finds or makes the type. Of a new one, only what follows from its parameters is filled in.
static VmType *intern(VmRuntime *vm, Key key)
{
    uint64_t hash = key.kind == VM_TYPE_VALUE ? vm_identity_hash(vm, key.head)
                                              : hash_mix(key.kind, (uintptr_t)key.head);
    for (int i = 0; i < key.count; i++)
        hash = hash_mix(hash, (uint64_t)key.parameters[i]->id);
    void **place = table_entry(&vm->arena, &vm->interned_types, hash, has_key, &key);
    if (*place)
        return *place;
    VmType *type = *place = new_type(vm, key.kind);
    type->count = key.count;
    type->parameters = arena_copy(&vm->arena, key.parameters, sizeof(VmType *) * key.count);
    for (int i = 0; i < key.count; i++) {
        type->is_open |= key.parameters[i]->is_open;
        type->depth = MAX(type->depth, key.parameters[i]->depth + 1);
        if (type->extent <= VM_LARGEST_TYPE)
            type->extent += key.parameters[i]->extent + 1;
    }
    if (type->depth > VM_DEEPEST_TYPE)
        vm->budget.excess = "a type's parameters are nested more than 1,000 deep";
    if (type->extent > VM_LARGEST_TYPE)
        vm->budget.excess = "a type has more than a million parameters, at all depths";
    return type;
}

static VmType *integer_parameter(VmRuntime *vm, int64_t value)
{
    VmSlot box[] = {{.p = vm->types.int64}, {.i = value}};
    return vm_value_type(vm, &box[1]);
}

// Subtyping may have to name the N of any tuple type, and cannot make types itself.
static void know_lengths(VmRuntime *vm, int longest)
{
    if (vm->length_list.count > longest)
        return;
    while (vm->length_list.count <= longest)
        LIST_PUSH(&vm->arena, vm->length_list, integer_parameter(vm, vm->length_list.count));
    vm->lengths = vm->length_list.items;
}

static bool is_same_where(const void *item, const void *wanted)
{
    const Key *key = wanted;
    return vm_same_type(key->vm, key->parameters[0], (VmType *)item);
}

// Two spellings of one `where` type must give the same Vector{...}.
static VmType *canonical(VmRuntime *vm, VmType *type)
{
    if (type->kind != VM_TYPE_WHERE || type->is_open)
        return type;
    if (type->canonical)
        return type->canonical;
    // Equal types agree in the families along their first parameters.
    uint64_t hash = 0;
    for (VmType *part = vm_without_where(type); part && part->kind == VM_TYPE_DATA;
         part = part->count ? vm_without_where(part->parameters[0]) : NULL)
        hash = hash_mix(hash, (uintptr_t)part->family);
    void **place = table_entry(&vm->arena, &vm->distinct_wheres, hash, is_same_where,
                               &(Key){.vm = vm, .parameters = &type});
    return type->canonical = *place = *place ? *place : type;
}

// Whether it is a NamedTuple that lacks a symbol for each of its types. It has no values.
static bool has_wrong_names(const VmRuntime *vm, const VmType *type)
{
    if (type->kind != VM_TYPE_DATA || type->is_open || type->family != vm->named_tuple_family)
        return false;
    const VmType *names = type->parameters[0], *types = type->parameters[1];
    names = names->kind == VM_TYPE_VALUE ? vm_type_of(names->value) : NULL;
    bool fit = names && names->family == vm->tuple_family && vm_is_fixed_tuple(vm, types) &&
               names->count == types->count;
    for (int i = 0; fit && i < names->count; i++)
        fit = names->parameters[i] == vm->types.symbol;
    return !fit;
}

VmType *vm_data_type(VmRuntime *vm, VmFamily *family, VmType **given, int count)
{
    VmType *parameters[count + 1];
    for (int i = 0; i < count; i++)
        parameters[i] = canonical(vm, given[i]);
    VmType *type = intern(vm, (Key){vm, VM_TYPE_DATA, family, parameters, count});
    if (type->family)
        return type;
    type->family = family;
    type->layout.name = family->name;
    type->is_exact = !type->is_open && (!family->is_abstract || family == vm->type_family);
    type->is_exact &= !has_wrong_names(vm, type);
    if (family == vm->tuple_family) {
        for (int i = 0; i < count; i++)
            type->is_exact &= parameters[i]->is_exact;
        know_lengths(vm, count);
    }
    type->supertype = family->supertype;
    if (family->template && family->supertype && family->supertype->is_open)
        type->supertype =
            vm_substitute(vm, family->supertype, family->template->parameters, parameters, count);
    return type;
}

VmFamily *vm_new_family(VmRuntime *vm, const char *name, VmType **variables, int count,
                        VmType *supertype, VmFamily traits)
{
    VmFamily *family = arena_copy(&vm->arena, &traits, sizeof traits);
    family->name = name;
    family->supertype = supertype;
    family->wrapper = family->template = vm_data_type(vm, family, variables, count);
    for (int i = count - 1; i >= 0; i--)
        family->wrapper = vm_where_type(vm, variables[i], family->wrapper);
    return family;
}

static bool is_tuple_length(const VmRuntime *vm, const VmType *count)
{
    if (count->kind != VM_TYPE_VALUE)
        return count->kind == VM_TYPE_VARIABLE;
    return vm_type_of(count->value) == vm->types.int64 &&
           *(uint64_t *)count->value <= VM_LONGEST_TUPLE;
}

// A Vararg whose count is known is written out.
VmType *vm_tuple_type(VmRuntime *vm, VmType **elements, int count)
{
    VmType *last = count ? elements[count - 1] : NULL;
    if (!last || last->kind != VM_TYPE_VARARG || last->count < 2 ||
        last->parameters[1]->kind != VM_TYPE_VALUE || !is_tuple_length(vm, last->parameters[1]))
        return vm_data_type(vm, vm->tuple_family, elements, count);
    int total = count - 1 + (int)*(int64_t *)last->parameters[1]->value;
    VmType **all = ARENA_NEW(&vm->arena, VmType *, total);
    for (int i = 0; i < total; i++)
        all[i] = i < count - 1 ? elements[i] : last->parameters[0];
    return vm_data_type(vm, vm->tuple_family, all, total);
}

// Julia's order: singletons, then plain types, then the others, each by name.
// A struct's fields may not be known yet, so one that has any counts as plain.
static int rank_in_union(const VmRuntime *vm, const VmType *type)
{
    if (type->kind != VM_TYPE_DATA)
        return 3;
    const VmFamily *family = type->family;
    if (!type->is_exact || family->is_mutable || family->is_boxed)
        return 2;
    if (family == vm->named_tuple_family)
        return rank_in_union(vm, type->parameters[1]);
    int rank = family->is_scalar || family->field_count;
    for (int i = 0; family == vm->tuple_family && i < type->count; i++)
        rank = MAX(rank, rank_in_union(vm, type->parameters[i]));
    return rank;
}

static bool comes_before(const VmRuntime *vm, VmType *a, VmType *b)
{
    int order = rank_in_union(vm, a) - rank_in_union(vm, b);
    VmType *first = vm_without_where(a), *second = vm_without_where(b);
    if (order == 0 && first->kind == VM_TYPE_DATA && second->kind == VM_TYPE_DATA) {
        // The library's types come first. The name of a function's type starts with "#" in Julia.
        order = second->family->in_library - first->family->in_library;
        order = order ? order : second->family->is_function - first->family->is_function;
        order = order ? order : strcmp(first->family->name, second->family->name);
        for (int i = 0; order == 0 && i < first->count && i < second->count; i++)
            if (first->parameters[i] != second->parameters[i])
                return comes_before(vm, first->parameters[i], second->parameters[i]);
    }
    return order ? order < 0 : a->id < b->id;
}

static int add_member(const VmRuntime *vm, VmType **members, int count, VmType *type)
{
    if (type->kind == VM_TYPE_UNION) {
        for (int i = 0; i < type->count; i++)
            count = add_member(vm, members, count, type->parameters[i]);
        return count;
    }
    for (int i = 0; i < count; i++)
        if (members[i] == type || (!type->is_open && vm_subtype(vm, type, members[i])))
            return count;
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (members[i]->is_open || !vm_subtype(vm, members[i], type))
            members[kept++] = members[i];
    int at = kept;
    for (; at > 0 && comes_before(vm, type, members[at - 1]); at--)
        members[at] = members[at - 1];
    members[at] = type;
    return kept + 1;
}

VmType *vm_union_type(VmRuntime *vm, VmType **members, int count)
{
    int most = 1, distinct = 0;
    for (int i = 0; i < count; i++)
        most += members[i]->kind == VM_TYPE_UNION ? members[i]->count : 1;
    VmType *flat[most];
    for (int i = 0; i < count; i++)
        distinct = add_member(vm, flat, distinct, members[i]);
    return distinct == 1 ? flat[0] : intern(vm, (Key){vm, VM_TYPE_UNION, NULL, flat, distinct});
}

VmType *vm_guessed_type(VmRuntime *vm, VmType *likely)
{
    VmType *type =
        intern(vm, (Key){vm, VM_TYPE_UNION, NULL, (VmType *[]){likely, vm->types.any}, 2});
    if (!type->is_guess)
        type->is_guess = true;
    return type;
}

typedef struct Bound {
    const VmType *variable;
    const struct Bound *outer;
} Bound;

// With `wanted` NULL, looks for any variable that is not bound.
static bool has_free(const VmType *type, const VmType *wanted, const Bound *bound)
{
    if (!type->is_open)
        return false;
    if (type->kind == VM_TYPE_VARIABLE) {
        for (; bound; bound = bound->outer)
            if (bound->variable == type)
                return false;
        return !wanted || type == wanted;
    }
    if (type->kind == VM_TYPE_WHERE)
        return has_free(type->variable->lower, wanted, bound) ||
               has_free(type->variable->upper, wanted, bound) ||
               has_free(type->body, wanted, &(Bound){type->variable, bound});
    for (int i = 0; i < type->count; i++)
        if (has_free(type->parameters[i], wanted, bound))
            return true;
    return false;
}

bool vm_mentions(const VmType *type, const VmType *variable)
{
    return has_free(type, variable, NULL);
}

VmType *vm_where_type(VmRuntime *vm, VmType *variable, VmType *body)
{
    VmType *type = intern(vm, (Key){vm, VM_TYPE_WHERE, NULL, (VmType *[]){variable, body}, 2});
    if (!type->variable) {
        type->variable = variable;
        type->body = body;
        type->is_open = has_free(type, NULL, NULL);
    }
    return type;
}

VmType *vm_without_where(VmType *type)
{
    while (type->kind == VM_TYPE_WHERE)
        type = type->body;
    return type;
}

VmType *vm_rewrap(VmRuntime *vm, VmType *type, VmType *inner)
{
    if (type->kind != VM_TYPE_WHERE)
        return inner;
    inner = vm_rewrap(vm, type->body, inner);
    if (inner == type->variable)
        return inner->upper;
    return vm_mentions(inner, type->variable) ? vm_where_type(vm, type->variable, inner) : inner;
}

VmType *vm_variable_type(VmRuntime *vm, const char *name, VmType *lower, VmType *upper)
{
    VmType *type = new_type(vm, VM_TYPE_VARIABLE);
    type->name = name;
    type->lower = lower;
    type->upper = upper;
    type->is_open = true;
    return type;
}

VmType *vm_vararg_type(VmRuntime *vm, VmType *element, VmType *count)
{
    return intern(vm, (Key){vm, VM_TYPE_VARARG, NULL, (VmType *[]){element, count}, count ? 2 : 1});
}

VmType *vm_value_type(VmRuntime *vm, const void *object)
{
    VmType *type = intern(vm, (Key){vm, VM_TYPE_VALUE, object, NULL, 0});
    if (!type->value)
        type->value = vm_type_of(object)->is_inline
                          ? vm_box_permanent(vm, vm_type_of(object), object)
                          : (void *)object;
    return type;
}

// A parameter outlives the heap's collections, so it may refer to nothing but symbols.
bool vm_can_be_parameter(const VmRuntime *vm, const void *object)
{
    const VmType *type = vm_type_of(object);
    for (uint32_t i = 0; type->is_inline && i < type->layout.reference_count; i++)
        if (vm_type_of(*(void *const *)((const char *)object + type->layout.references[i])) !=
            vm->types.symbol)
            return false;
    return type->is_inline || type->is_kind || type == vm->types.symbol;
}

VmType *vm_vector_type(VmRuntime *vm, VmType *element)
{
    VmType *parameters[] = {element, integer_parameter(vm, 1)};
    return vm_lay_out(vm, vm_data_type(vm, vm->array_family, parameters, 2));
}

static VmType *substitute_where(VmRuntime *vm, VmType *type, VmType **variables, VmType **values,
                                int count)
{
    // The inner variable is renamed, so that it captures nothing in `values`.
    VmType *old = type->variable;
    VmType *renamed =
        vm_variable_type(vm, old->name, vm_substitute(vm, old->lower, variables, values, count),
                         vm_substitute(vm, old->upper, variables, values, count));
    VmType *body = vm_substitute(vm, type->body, &old, &renamed, 1);
    return vm_where_type(vm, renamed, vm_substitute(vm, body, variables, values, count));
}

VmType *vm_substitute(VmRuntime *vm, VmType *type, VmType **variables, VmType **values, int count)
{
    if (!type->is_open)
        return type;
    if (type->kind == VM_TYPE_VARIABLE) {
        for (int i = 0; i < count; i++)
            if (variables[i] == type)
                return values[i];
        return type;
    }
    if (type->kind == VM_TYPE_WHERE)
        return substitute_where(vm, type, variables, values, count);
    VmType *parameters[type->count];
    for (int i = 0; i < type->count; i++)
        parameters[i] = vm_substitute(vm, type->parameters[i], variables, values, count);
    if (type->kind == VM_TYPE_UNION)
        return vm_union_type(vm, parameters, type->count);
    if (type->kind == VM_TYPE_VARARG)
        return vm_vararg_type(vm, parameters[0], type->count == 2 ? parameters[1] : NULL);
    if (type->family == vm->tuple_family)
        return vm_tuple_type(vm, parameters, type->count);
    return vm_data_type(vm, type->family, parameters, type->count);
}

static bool fits(const VmRuntime *vm, VmType *value, const VmType *variable)
{
    if (value->is_open || variable->upper->is_open || variable->lower->is_open)
        return true;
    return vm_subtype(vm, value, variable->upper) && vm_subtype(vm, variable->lower, value);
}

static bool counts_tuples_well(const VmRuntime *vm, const VmType *type, const VmType *variable,
                               const VmType *value)
{
    if (type->kind == VM_TYPE_VARARG && type->count == 2 && type->parameters[1] == variable)
        return is_tuple_length(vm, value);
    for (int i = 0; type->is_open && i < type->count; i++)
        if (!counts_tuples_well(vm, type->parameters[i], variable, value))
            return false;
    return true;
}

VmType *vm_apply_type(VmRuntime *vm, VmType *head, VmType **parameters, int count)
{
    for (int i = 0; i < count; i++)
        if (parameters[i]->kind == VM_TYPE_VARARG && (head != vm->types.tuple || i < count - 1))
            return NULL;
    if (head == vm->types.tuple)
        return vm_tuple_type(vm, parameters, count);
    if (head == vm->types.union_type) {
        for (int i = 0; i < count; i++)
            if (parameters[i]->kind == VM_TYPE_VALUE)
                return NULL;
        return vm_union_type(vm, parameters, count);
    }
    if (head == vm->types.vararg) {
        if (count == 2 ? !is_tuple_length(vm, parameters[1]) : count != 1)
            return NULL;
        return vm_vararg_type(vm, parameters[0], count == 2 ? parameters[1] : NULL);
    }
    VmType *variables[count + 1];
    for (int i = 0; i < count; i++, head = head->body) {
        if (head->kind != VM_TYPE_WHERE || !fits(vm, parameters[i], head->variable) ||
            !counts_tuples_well(vm, head->body, head->variable, parameters[i]))
            return NULL;
        variables[i] = head->variable;
    }
    VmType *applied = vm_substitute(vm, head, variables, parameters, count);
    return has_wrong_names(vm, applied) && vm_is_fixed_tuple(vm, applied->parameters[1]) ? NULL
                                                                                         : applied;
}

VmType *vm_exact_type_of(VmRuntime *vm, const void *object)
{
    VmType *type = vm_type_of(object);
    if (!type->is_kind)
        return type;
    // An open type is wrapped as a value, so that its Type{...} is closed.
    type = (VmType *)object;
    VmType *parameter = type->is_open ? vm_value_type(vm, type) : type;
    return vm_data_type(vm, vm->type_family, &parameter, 1);
}

VmType *vm_visible_type(VmRuntime *vm, VmType *type)
{
    if (type->is_guess)
        return vm->types.any;
    if (type->is_exact && type->family == vm->type_family)
        return vm_type_of(type->parameters[0]);
    bool is_tuple = type->kind == VM_TYPE_DATA && type->family == vm->tuple_family;
    if (type->count == 0 || !(is_tuple || type->kind == VM_TYPE_UNION))
        return type;
    VmType *parts[type->count];
    for (int i = 0; i < type->count; i++)
        parts[i] = vm_visible_type(vm, type->parameters[i]);
    return (is_tuple ? vm_tuple_type : vm_union_type)(vm, parts, type->count);
}
