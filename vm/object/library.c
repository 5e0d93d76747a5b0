// Loads the library one name at a time, since start-up has no room to parse all of it.
//
// A name's type or constant is loaded when the name is first looked up, and its methods when it
// is first called. Library statements are folded, never run, so loading is part of compiling.
#include "vm/object/method.h"
#include "vm/object/native.h"
#include "vm/specialize/specialize.h"

#include <stdlib.h>
#include <string.h>

static bool find_entry(void *data, const char *name, int index, VmLibraryEntry *entry)
{
    const VmLibrary *library = ((VmRuntime *)data)->options.library;
    int low = 0, high = library->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (strcmp(library->text + library->statements[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct VmLibraryStatement *statement = &library->statements[low + index];
    if (low + index >= library->count || strcmp(library->text + statement->name, name) != 0)
        return false;
    entry->kind = statement->kind;
    entry->source = (VmSource){library->text + statement->file, library->text + statement->start,
                               statement->length, statement->line, .in_library = true};
    return true;
}

// The library is tested as a whole, so a fault in it is a fault of the build.
static void give_up(const VmLibraryEntry *entry, const char *reason)
{
    fprintf(stderr, "stillpoint: the library is broken at %s:%d: %s\n", entry->source.file,
            entry->source.first_line, reason);
    abort();
}

static void carry_out(VmRuntime *vm, const VmLibraryEntry *entry, const CoreLambda *lambda,
                      Core *core)
{
    if (core->kind == CORE_BLOCK) {
        for (int i = 0; i < core->count; i++)
            carry_out(vm, entry, lambda, core->children[i]);
    } else if (core->kind == CORE_DEFINE) {
        VmDefinitionFault fault = vm_define(vm, core->definition);
        if (fault.message)
            give_up(entry, fault.message);
    } else if (core->kind == CORE_CALL && core->count == 3) {
        CoreLambda expression = *lambda;
        expression.body = core->children[2];
        void *value = vm_fold(vm, &expression, NULL);
        if (!value)
            give_up(entry, "this is not a constant");
        vm_define_constant(vm, vm_library_binding(vm, core->children[1]->literal.text), value);
    }
}

static void load(VmRuntime *vm, const VmLibraryEntry *entry)
{
    VmLowered lowered = vm_lower(&vm->front_end, &entry->source);
    if (lowered.refusal)
        give_up(entry, lowered.refusal);
    for (int i = 0; i < lowered.count; i++)
        carry_out(vm, entry, lowered.statements[i], lowered.statements[i]->body);
}

void vm_load_binding(VmRuntime *vm, VmBinding *binding)
{
    const struct VmBuiltin *builtin = vm_find_builtin(vm, binding->name);
    bool is_function = builtin != NULL;
    VmLibraryEntry entry;
    // A name's type or constant is sorted before its methods.
    if (!builtin && find_entry(vm, binding->name, 0, &entry)) {
        is_function = entry.kind == VM_ENTRY_METHOD;
        if (entry.kind == VM_ENTRY_TYPE || entry.kind == VM_ENTRY_CONSTANT)
            load(vm, &entry);
    }
    if (is_function) {
        vm_define_constant(vm, binding, vm_new_function(vm, binding->name, true));
        vm_type_of(binding->value)->family->builtin = builtin;
    }
}

void vm_load_methods(VmRuntime *vm, VmFamily *family)
{
    family->methods_pending = false;
    VmLibraryEntry entry;
    for (int i = 0; find_entry(vm, family->name, i, &entry); i++)
        if (entry.kind == VM_ENTRY_METHOD)
            load(vm, &entry);
}

static bool library_has(void *data, const char *name)
{
    VmRuntime *vm = data;
    VmLibraryEntry entry;
    return find_entry(vm, name, 0, &entry) || vm_library_binding(vm, name)->kind != VM_UNDECLARED;
}

static bool program_has(void *data, const char *name)
{
    return vm_program_binding(data, name)->kind != VM_UNDECLARED;
}

static const char *intern(void *data, const char *text, size_t length)
{
    return vm_intern(data, text, length);
}

void vm_open_library(VmRuntime *vm)
{
    vm_define_core_types(vm);
    vm->front_end = (VmFrontEnd){
        .arena = &vm->arena,
        .data = vm,
        .intern = intern,
        .library_entry = find_entry,
        .library_has = library_has,
        .program_has = program_has,
    };
}

static const VmNative *find_in(const VmNative *table, const char *name)
{
    for (; table && table->name; table++)
        if (table->name[0] == name[0] && strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

const VmNative *vm_find_native(const VmRuntime *vm, const char *name)
{
    const VmNative *const own[] = {vm_vector_natives, vm_runtime_natives, vm_task_natives,
                                   vm_collector_natives, NULL};
    const VmNative *found = NULL;
    for (int i = 0; !found && own[i]; i++)
        found = find_in(own[i], name);
    for (int i = 0; !found && vm_base_natives[i]; i++)
        found = find_in(vm_base_natives[i], name);
    for (int i = 0; !found && i < VM_LARGEST_LAYER_COUNT; i++)
        found = vm->options.layers[i] ? find_in(vm->options.layers[i]->natives, name) : NULL;
    return found;
}
