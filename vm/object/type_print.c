// Prints types as Julia spells them.
#include "vm/object/object.h"
#include "vm/object/runtime.h"

#include <inttypes.h>
#include <string.h>

typedef struct Printer {
    const VmRuntime *vm;
    FILE *out;
    VmType *inlined[16]; // Variables that are written `<:Bound` where they stand.
    int inlined_count;
} Printer;

static void print(Printer *printer, VmType *type);

static void print_list(Printer *printer, VmType **types, int count)
{
    for (int i = 0; i < count; i++) {
        fputs(i ? ", " : "{", printer->out);
        print(printer, types[i]);
    }
    fputs(count ? "}" : "", printer->out);
}

static void print_value(Printer *printer, const VmType *type, const void *bytes)
{
    const VmRuntime *vm = printer->vm;
    FILE *out = printer->out;
    if (type == vm->types.symbol) {
        fprintf(out, ":%s", ((const VmString *)bytes)->bytes);
    } else if (type == vm->types.boolean) {
        fputs(*(const bool *)bytes ? "true" : "false", out);
    } else if (type == vm->types.nothing) {
        fputs("nothing", out);
    } else if (type == vm->types.character) {
        fputc('\'', out);
        for (uint32_t rest = *(const uint32_t *)bytes; rest; rest <<= 8)
            fputc((int)(rest >> 24), out);
        fputc('\'', out);
    } else if (type->family->is_scalar) {
        VmScalar scalar = type->family->scalar;
        VmSlot value = vm_load_scalar(scalar, bytes);
        if (vm_scalar_is_float(scalar))
            fprintf(out, value.f == (double)(int32_t)value.f ? "%.1f" : "%.15g", value.f);
        else if (vm_scalar_is_signed(scalar))
            fprintf(out, "%" PRId64, value.i);
        else
            fprintf(out, "0x%0*" PRIx64, 2 * (int)type->size, value.u);
    } else {
        bool is_tuple = type->family == vm->tuple_family;
        fprintf(out, "%s(", is_tuple ? "" : type->family->name);
        for (int i = 0; i < type->field_count; i++) {
            const char *field = (const char *)bytes + type->fields[i].offset;
            fputs(i ? ", " : "", out);
            print_value(printer, type->fields[i].type,
                        type->fields[i].type->is_inline ? field : *(void *const *)field);
        }
        fputs(is_tuple && type->field_count == 1 ? ",)" : ")", out);
    }
}

static void print_tuple(Printer *printer, VmType *type)
{
    VmType **elements = type->parameters;
    bool uniform = type->count > 3;
    for (int i = 1; i < type->count; i++)
        uniform &= elements[i] == elements[0];
    if (uniform ||
        (type->count == 1 && elements[0]->kind == VM_TYPE_VARARG && elements[0]->count == 2)) {
        VmType *length = uniform ? printer->vm->lengths[type->count] : elements[0]->parameters[1];
        fputs("NTuple", printer->out);
        print_list(printer, (VmType *[]){length, vm_tuple_element(type, 0)}, 2);
    } else {
        fputs(type->count ? "Tuple" : "Tuple{}", printer->out);
        print_list(printer, elements, type == printer->vm->types.tuple ? 0 : type->count);
    }
}

static void print_named_tuple(Printer *printer, VmType *type)
{
    VmString **names = type->parameters[0]->value;
    fputs("@NamedTuple{", printer->out);
    for (int i = 0; i < type->parameters[1]->count; i++) {
        VmType *element = type->parameters[1]->parameters[i];
        fprintf(printer->out, "%s%s", i ? ", " : "", names[i]->bytes);
        if (element != printer->vm->types.any) {
            fputs("::", printer->out);
            print(printer, element);
        }
    }
    fputs("}", printer->out);
}

// Arrays of one dimension go by their aliases.
static const char *vector_alias(const VmRuntime *vm, const VmType *type)
{
    if (!type->family->in_library || type->count != 2 || type->parameters[1] != vm->lengths[1])
        return NULL;
    if (type->family == vm->array_family)
        return "Vector";
    if (strcmp(type->family->name, "DenseArray") == 0)
        return "DenseVector";
    return strcmp(type->family->name, "AbstractArray") == 0 ? "AbstractVector" : NULL;
}

// Leaves out the last `omitted` parameters that it would print.
static void print_data(Printer *printer, VmType *type, int omitted)
{
    const VmRuntime *vm = printer->vm;
    const char *alias = vector_alias(vm, type);
    if (type->family == vm->tuple_family) {
        print_tuple(printer, type);
    } else if (type->family == vm->named_tuple_family && type->is_exact) {
        print_named_tuple(printer, type);
    } else if (type->family->is_function) {
        fprintf(printer->out, "typeof(%s)", type->family->name);
    } else if (alias) {
        fputs(alias, printer->out);
        print_list(printer, type->parameters, 1 - omitted);
    } else {
        printer->vm->above.print_name(printer->vm, printer->out, type->family);
        print_list(printer, type->parameters, type->count - omitted);
    }
}

static void print_bounded(Printer *printer, const VmType *variable, const char *name)
{
    bool has_lower = !vm_is_bottom(variable->lower);
    bool has_upper = variable->upper != printer->vm->types.any;
    if (has_lower && has_upper) {
        print(printer, variable->lower);
        fputs("<:", printer->out);
    }
    fputs(name, printer->out);
    if (has_lower || has_upper || !*name) {
        fputs(has_lower && !has_upper ? ">:" : "<:", printer->out);
        print(printer, has_lower && !has_upper ? variable->lower : variable->upper);
    }
}

static int mentions_in_parameters(const VmType *body, const VmType *variable)
{
    int mentions = 0;
    for (int i = 0; i < body->count; i++)
        if (vm_mentions(body->parameters[i], variable))
            mentions += body->parameters[i] == variable ? 1 : 2;
    return mentions;
}

static void print_where(Printer *printer, VmType *type)
{
    enum { MOST = sizeof printer->inlined / sizeof(VmType *) };
    VmType *variables[MOST], *body = type;
    int count = 0, omitted = 0, outer = printer->inlined_count;
    for (; body->kind == VM_TYPE_WHERE && count < MOST; body = body->body)
        variables[count++] = body->variable;
    bool plain = body->kind == VM_TYPE_DATA && body->family != printer->vm->tuple_family;
    // Trailing parameters that are as free as the family allows are left out.
    for (int at = plain && vector_alias(printer->vm, body) ? 0 : body->count - 1;
         plain && count && at >= 0 && body->parameters[at] == variables[count - 1] &&
         mentions_in_parameters(body, variables[count - 1]) == 1 &&
         (type == body->family->wrapper ||
          variables[count - 1]->upper == body->family->template->parameters[at]->upper);
         at--, count--)
        omitted++;
    while (plain && count && variables[count - 1]->name[0] == '#' &&
           printer->inlined_count < MOST && mentions_in_parameters(body, variables[count - 1]) == 1)
        printer->inlined[printer->inlined_count++] = variables[--count];
    if (body->kind == VM_TYPE_DATA)
        print_data(printer, body, omitted);
    else
        print(printer, body);
    printer->inlined_count = outer;
    for (int i = 0; i < count; i++) {
        fputs(i ? ", " : count > 1 ? " where {" : " where ", printer->out);
        print_bounded(printer, variables[i], variables[i]->name);
    }
    fputs(count > 1 ? "}" : "", printer->out);
}

// The members that go by an alias come last.
static void print_union(Printer *printer, VmType *type)
{
    VmType *members[type->count + 1];
    int count = 0;
    for (int last = 0; last < 2; last++)
        for (int i = 0; i < type->count; i++) {
            const VmType *body = vm_without_where(type->parameters[i]);
            if (last == (body->kind == VM_TYPE_DATA && vector_alias(printer->vm, body)))
                members[count++] = type->parameters[i];
        }
    fputs(count ? "Union" : "Union{}", printer->out);
    print_list(printer, members, count);
}

static void print(Printer *printer, VmType *type)
{
    switch (type->kind) {
    case VM_TYPE_DATA:
        print_data(printer, type, 0);
        break;
    case VM_TYPE_UNION:
        print_union(printer, type);
        break;
    case VM_TYPE_VARARG:
        fputs("Vararg", printer->out);
        print_list(printer, type->parameters, type->count);
        break;
    case VM_TYPE_WHERE:
        print_where(printer, type);
        break;
    case VM_TYPE_VARIABLE:
        for (int i = 0; i < printer->inlined_count; i++)
            if (printer->inlined[i] == type) {
                print_bounded(printer, type, "");
                return;
            }
        fputs(type->name, printer->out);
        break;
    case VM_TYPE_VALUE:
        print_value(printer, vm_type_of(type->value), type->value);
        break;
    }
}

void vm_print_type(const VmRuntime *vm, FILE *out, VmType *type)
{
    print(&(Printer){.vm = vm, .out = out}, type);
}
