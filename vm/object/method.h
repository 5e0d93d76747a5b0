// Global names, methods, and the choice of a method for a call. All of it needs the compiler's
// lock.
#pragma once

#include "vm/runtime.h"

// The program and the library each have their own binding for a name.
typedef struct VmBinding {
    const char *name;
    bool in_library;
    enum { VM_UNDECLARED, VM_VARIABLE, VM_CONSTANT } kind;
    void *value;  // Code loads and stores it directly, and every collection marks it.
    VmType *type; // Of a variable.
    VmDependents dependents;
} VmBinding;

typedef struct VmMethod {
    VmType *signature; // Tuple{Callee, Arguments...} where {Statics...}
    const CoreLambda *lambda;
    int tree_size; // Once it has been counted.
} VmMethod;

typedef struct VmMatch {
    enum {
        VM_MATCH_ONE,       // Every call with these types goes to `method`.
        VM_MATCH_NONE,      // No such call has a method.
        VM_MATCH_AMBIGUOUS, // No method is the most specific.
        VM_MATCH_UNKNOWN,   // It depends on the exact types.
    } outcome;
    VmMethod *method;
    VmType **statics;
    uint64_t world;
    bool with_keywords;
    int inlined_cost[2]; // Without and with constant arguments.
} VmMatch;

// binding.c
VmBinding *vm_program_binding(VmRuntime *vm, const char *name);
VmBinding *vm_library_binding(VmRuntime *vm, const char *name); // Loads it on first use.
void vm_declare_variable(VmRuntime *vm, VmBinding *binding, VmType *type);
void vm_define_constant(VmRuntime *vm, VmBinding *binding, void *value);
void vm_keep_alive(VmRuntime *vm, void *object);
void vm_invalidate(VmDependents *dependents);

// library.c
void vm_open_library(VmRuntime *vm);
void vm_load_binding(VmRuntime *vm, VmBinding *binding);
int vm_index_methods(VmRuntime *vm, VmFamily *family); // How many the library has for it.
int vm_count_unloaded(VmRuntime *vm, VmFamily *family, const VmType *arguments); // That may apply.
void vm_load_methods(VmRuntime *vm, VmFamily *family, const VmType *arguments);  // NULL for all.
const struct VmNative *vm_find_native(const VmRuntime *vm, const char *name);

// define.c
typedef struct VmDefinitionFault {
    const char *message;        // NULL for none.
    const CoreLambda *unfolded; // A type in it was no constant. Running this raises the reason.
} VmDefinitionFault;
VmDefinitionFault vm_define(VmRuntime *vm, const CoreDefinition *definition);
VmFamily *vm_closure_family(VmRuntime *vm, const CoreClosure *closure, VmDefinitionFault *fault);
void *vm_new_function(VmRuntime *vm, const char *name, bool in_library);

// dispatch.c
void vm_add_method(VmRuntime *vm, VmType *signature, const CoreLambda *lambda);
VmMatch *vm_find_method(VmRuntime *vm, VmType *arguments, bool with_keywords);
// Steps through the tables that hold methods for a callee of this exact type. `*cursor` starts
// as NULL, and the result is NULL at the end. They may lack methods that are not loaded yet.
VmMethodTable *vm_next_table(VmRuntime *vm, VmType *callee, VmType **cursor);
