// The builtins: the functions that the specialiser builds in place, and that the library is
// written on. docs/library.md lists them.
#pragma once

#include "vm/specialize/builder.h"

enum { FIRST = 1, SECOND = 2, THIRD = 4 }; // The arguments, as bits in a VmBuiltin.

extern const VmBuiltin vm_scalar_builtins[], vm_object_builtins[], vm_memory_builtins[],
    vm_type_builtins[], vm_control_builtins[], vm_named_builtins[];

const VmBuiltin *vm_find_builtin(const VmRuntime *vm, const char *name);
VmType *value_as_parameter(Builder *builder, Value *value); // NULL if it cannot be one.
int value_field_index(Builder *builder, const VmType *type, Value *field); // A constant. Or -1.
