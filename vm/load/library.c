// Loads the library one name at a time, since start-up has no room to parse all of it.
//
// A name's type or constant is loaded when the name is first looked up, and a method when
// the first call that it might apply to is specialised. Library statements are folded, never run,
// so loading is part of compiling.
#include "vm/base/base.h"
#include "vm/load/internal.h"
#include "vm/specialize/builtins/builtins.h"

#include <stdlib.h>
#include <string.h>

typedef struct VmLibraryStatement Statement;
enum { DEFINES_TYPE, DEFINES_CONSTANT, DEFINES_METHOD, DEFINES_MACRO }; // Its `kind`.

static const Statement *find_statement(const VmLibrary *library, const char *name, int index)
{
    int low = 0, high = library->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (strcmp(library->text + library->statements[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const Statement *statement = &library->statements[low + index];
    return low + index < library->count && strcmp(library->text + statement->name, name) == 0
               ? statement
               : NULL;
}

static VmSource source_of(const VmLibrary *library, const Statement *statement)
{
    return (VmSource){library->text + statement->file, library->text + statement->start,
                      statement->length, statement->line, .in_library = true};
}

static bool find_source(void *data, const char *name, int index, VmSource *source)
{
    const VmLibrary *library = ((VmRuntime *)data)->options.library;
    const Statement *statement = find_statement(library, name, index);
    if (statement)
        *source = source_of(library, statement);
    return statement != NULL;
}

// The library is tested as a whole, so a fault in it is a fault of the build.
static void give_up(const VmSource *source, const char *reason)
{
    fprintf(stderr, "stillpoint: the library is broken at %s:%d: %s\n", source->file,
            source->first_line, reason);
    abort();
}

static void carry_out(VmRuntime *vm, const VmSource *source, const CoreLambda *lambda, Core *core)
{
    if (core->kind == CORE_BLOCK) {
        for (int i = 0; i < core->count; i++)
            carry_out(vm, source, lambda, core->children[i]);
    } else if (core->kind == CORE_DEFINE) {
        VmDefinitionFault fault = vm_define(vm, core->definition);
        if (fault.message)
            give_up(source, fault.message);
    } else if (core->kind == CORE_CALL && core->count == 3) {
        CoreLambda expression = *lambda;
        expression.body = core->children[2];
        void *value = vm_fold(vm, &expression, NULL);
        if (!value)
            give_up(source, "this is not a constant");
        vm_define_constant(vm, vm_library_binding(vm, core->children[1]->literal.text), value);
    }
}

static void load(VmRuntime *vm, const Statement *statement)
{
    VmSource source = source_of(vm->options.library, statement);
    vm->budget.holds++;
    VmLowered lowered = vm_lower(vm->front_end, &source);
    if (lowered.refusal)
        give_up(&source, lowered.refusal);
    for (int i = 0; i < lowered.count; i++)
        carry_out(vm, &source, lowered.statements[i], lowered.statements[i]->body);
    vm->budget.holds--;
}

static void load_binding(VmRuntime *vm, VmBinding *binding)
{
    const struct VmBuiltin *builtin = vm_find_builtin(vm, binding->name);
    // A name's type or constant is sorted before its methods.
    const Statement *first = builtin ? NULL : find_statement(vm->options.library, binding->name, 0);
    if (builtin || (first && first->kind == DEFINES_METHOD)) {
        vm_define_constant(vm, binding, vm_new_function(vm, binding->name, true));
        vm_type_of(binding->value)->family->builtin = builtin;
    } else if (first && first->kind != DEFINES_MACRO) {
        load(vm, first);
    }
}

// The bits of a type's family and of all above it. See VmLibrary.
static uint64_t lineage_of(const VmType *type)
{
    if (!type)
        return 0;
    VmFamily *family = type->family;
    if (!family->lineage) {
        uint32_t code = 0;
        for (const char *next = family->name; *next; next++)
            code = code * 31 + (uint8_t)*next;
        family->lineage = (uint64_t)1 << code % 61 | lineage_of(family->supertype);
    }
    return family->lineage;
}

static uint64_t mask_of(const VmRuntime *vm, const VmType *argument)
{
    // Whatever the elements of a tuple turn out to be, its family is known.
    if (!argument->is_exact)
        return vm_is_fixed_tuple(vm, argument) ? lineage_of(argument) : UINT64_MAX;
    if (argument->family != vm->type_family)
        return lineage_of(argument);
    VmType *named = argument->parameters[0], *body = vm_without_where(named);
    return body->kind == VM_TYPE_DATA ? lineage_of(body) | lineage_of(vm_type_of(named))
                                      : UINT64_MAX;
}

// A call, described as the index describes a method.
static Statement outline_of(const VmRuntime *vm, const VmType *arguments)
{
    Statement call = {.most = UINT8_MAX, .masks = {UINT64_MAX, UINT64_MAX, UINT64_MAX}};
    if (!arguments || !vm_is_fixed_tuple(vm, arguments))
        return call;
    call.fewest = call.most = arguments->count > UINT8_MAX ? UINT8_MAX : arguments->count - 1;
    for (int i = 0; i < 3 && i < call.most; i++)
        call.masks[i] = mask_of(vm, arguments->parameters[i + 1]);
    return call;
}

static bool may_apply(const Statement *method, const Statement *call)
{
    return method && method->masks[0] & call->masks[0] && method->masks[1] & call->masks[1] &&
           method->masks[2] & call->masks[2] && method->fewest <= call->most &&
           call->fewest <= method->most;
}

static int index_methods(VmRuntime *vm, VmFamily *family)
{
    const VmLibrary *library = vm->options.library;
    if (family->in_library && !family->is_indexed) {
        family->is_indexed = true;
        const Statement *first = find_statement(library, family->name, 0),
                        *end = library->statements + library->count;
        for (const Statement *each = first; each && each < end && each->name == first->name; each++)
            if (each->kind == DEFINES_METHOD)
                LIST_PUSH(&vm->arena, family->unloaded, each);
    }
    return family->unloaded.count;
}

static int count_unloaded(VmRuntime *vm, VmFamily *family, const VmType *arguments)
{
    Statement call = outline_of(vm, arguments);
    int wanted = 0;
    for (int i = 0, count = index_methods(vm, family); i < count; i++)
        wanted += may_apply(family->unloaded.items[i], &call);
    return wanted;
}

void vm_load_methods(VmRuntime *vm, VmFamily *family, const VmType *arguments)
{
    int count = index_methods(vm, family);
    Statement call = outline_of(vm, count ? arguments : NULL);
    for (int i = 0; i < count; i++) {
        const Statement *statement = family->unloaded.items[i];
        if (!may_apply(statement, &call))
            continue;
        family->unloaded.items[i] = NULL;
        load(vm, statement);
    }
}

// The library has many methods for a function only if the first argument's type matters.
// Leaving such a call to run time is always right, and saves loading them all.
static bool load_if_decided(VmRuntime *vm, VmFamily *family, const VmType *arguments)
{
    enum { MANY_METHODS = 8 };
    if (!arguments->is_exact && count_unloaded(vm, family, arguments) >= 2 * MANY_METHODS)
        return false;
    if (family->is_function && arguments->count > 1 &&
        (arguments->parameters[1] == vm->types.any || arguments->parameters[1]->is_guess) &&
        index_methods(vm, family) >= MANY_METHODS)
        return false;
    vm_load_methods(vm, family, arguments);
    return true;
}

static bool library_has(void *data, const char *name)
{
    VmRuntime *vm = data;
    return find_statement(vm->options.library, name, 0) ||
           vm_library_binding(vm, name)->kind != VM_UNDECLARED;
}

static bool program_has(void *data, const char *name)
{
    return vm_program_binding(data, name)->kind != VM_UNDECLARED;
}

static const char *intern(void *data, const char *text, size_t length)
{
    return vm_intern(data, text, length);
}

static const VmNative *find_in(const VmNative *table, const char *name)
{
    for (; table && table->name; table++)
        if (table->name[0] == name[0] && strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

static const VmNative *find_native(const VmRuntime *vm, const char *name)
{
    const VmNative *const own[] = {vm_vector_natives, vm_runtime_natives,   vm_task_natives,
                                   vm_lock_natives,   vm_collector_natives, NULL};
    const VmNative *found = NULL;
    for (int i = 0; !found && own[i]; i++)
        found = find_in(own[i], name);
    for (int i = 0; !found && vm_base_natives[i]; i++)
        found = find_in(vm_base_natives[i], name);
    for (int i = 0; !found && i < VM_LARGEST_LAYER_COUNT; i++)
        found = vm->options.layers[i] ? find_in(vm->options.layers[i]->natives, name) : NULL;
    return found;
}

void vm_open_library(VmRuntime *vm)
{
    static const VmLoader loader = {load_binding, load_if_decided, find_native, vm_define,
                                    vm_closure_family};
    vm_define_core_types(vm);
    vm->loader = &loader;
    vm->front_end = ARENA_NEW(&vm->arena, VmFrontEnd, 1);
    *vm->front_end = (VmFrontEnd){
        .arena = &vm->arena,
        .budget = &vm->budget,
        .data = vm,
        .intern = intern,
        .library_source = find_source,
        .library_has = library_has,
        .program_has = program_has,
    };
}

void vm_print_name(const VmRuntime *vm, FILE *out, const VmFamily *family)
{
    const char *imported = vm_imported_name(vm->front_end, family->name);
    if (family->in_library && imported) {
        fputs(imported, out);
        return;
    }
    bool hidden = family->in_library && strncmp(family->name, "CUDA.", 5) != 0 &&
                  strncmp(family->name, "Test.", 5) != 0 &&
                  (strchr(family->name, '.') || !vm_julia_exports(family->name));
    fprintf(out, family->is_closure ? "var\"%s%s\"" : "%s%s",
            hidden && !family->is_closure ? "Base." : "", family->name);
}
