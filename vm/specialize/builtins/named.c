// Builtins on named tuples, which also carry keyword arguments.
#include "vm/specialize/builtins/builtins.h"

static bool is_named_tuple(const Builder *builder, const Value *value)
{
    return value->type->family == builder->vm->named_tuple_family;
}

// `names` is a type such as Tuple{:a, :b}.
static const char *name_in(const VmType *names, int index)
{
    return ((VmString *)names->parameters[index]->value)->bytes;
}

static Value *named_tuple(Builder *builder, Call call)
{
    VmType *given = value_as_type(builder, call.arguments[0]);
    const char *names[call.count];
    if (!given || given->count != call.count - 1)
        return call_mismatch(builder, call);
    for (int i = 0; i < given->count; i++)
        names[i] = name_in(given, i);
    return value_named_tuple(builder, names, call.arguments + 1, given->count);
}

static Value *merge(Builder *builder, Call call)
{
    if (!is_named_tuple(builder, call.arguments[0]) || !is_named_tuple(builder, call.arguments[1]))
        return call_mismatch(builder, call);
    int count = 0, most = call.arguments[0]->count + call.arguments[1]->count;
    const char *names[most + 1];
    Value *values[most + 1];
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < call.arguments[side]->count; i++) {
            const char *name = call.arguments[side]->type->fields[i].name;
            int at = side ? vm_field_index(call.arguments[0]->type, name) : -1;
            at = at < 0 ? count++ : at;
            names[at] = name;
            values[at] = call.arguments[side]->parts[i];
        }
    return value_named_tuple(builder, names, values, count);
}

static Value *without(Builder *builder, Call call)
{
    Value *all = call.arguments[0];
    VmType *dropped = value_as_type(builder, call.arguments[1]);
    if (!is_named_tuple(builder, all) || !dropped)
        return call_mismatch(builder, call);
    const char *names[all->count + 1];
    Value *values[all->count + 1];
    int count = 0;
    for (int i = 0; i < all->count; i++) {
        bool is_kept = true;
        for (int j = 0; j < dropped->count; j++)
            is_kept &= name_in(dropped, j) != all->type->fields[i].name;
        names[count] = all->type->fields[i].name;
        values[count] = all->parts[i];
        count += is_kept;
    }
    return value_named_tuple(builder, names, values, count);
}

static Value *with_keywords(Builder *builder, Call call)
{
    Value *keywords = call.arguments[0];
    if (!is_named_tuple(builder, keywords))
        return call_mismatch(builder, call);
    return call_value(builder, call.arguments + 1, call.count - 1,
                      keywords->count ? keywords : NULL);
}

const VmBuiltin vm_named_builtins[] = {
    {"_named_tuple", named_tuple, 1, ANY_COUNT, ALL_EXACT, 0},
    {"_merge", merge, 2, 2, ALL_EXACT, 0},
    {"_without", without, 2, 2, ALL_EXACT, 0},
    {"_with_keywords", with_keywords, 2, ANY_COUNT, FIRST, 0},
    {0},
};
