// What a layer above needs in order to add a builtin: a function that is compiled in place.
//
// A builtin is given Values, which say what is known of its arguments. It appends instructions
// through the Builder, and returns the Value of its result, or NULL if control does not go on.
#pragma once

#include "vm/interp/code.h"
#include "vm/object/native.h"

typedef struct Builder Builder;
typedef struct Value Value;

// A call of a builtin. `arguments[-1]` is the callee.
typedef struct Call {
    const struct VmBuiltin *builtin;
    Value **arguments;
    int count;
} Call;

enum { ANY_COUNT = VM_MOST_ARGUMENTS, ALL_EXACT = -1, ALIKE_SCALARS = INT32_MAX };

// A table of them ends with a NULL name.
typedef struct VmBuiltin {
    const char *name;
    Value *(*build)(Builder *builder, Call call);
    int fewest, most;
    // Bit i says that it needs the exact type of argument i, and the top bit covers the rest.
    int exact;
    int variant;
    int types; // Bit i says that argument i, which is exact, must be a type.
} VmBuiltin;

VmRuntime *builder_runtime(const Builder *builder);
VmType *value_type(const Value *value);
Value *value_of(Builder *builder, const void *object); // It must live for ever.
Value *value_of_integer(Builder *builder, int64_t integer);
Value *value_boxed(Builder *builder, Value *value); // For passing to a native as one reference.
VmType *value_as_type(const Builder *builder, const Value *value); // NULL if it is no known type.
VmSlot value_bits(const Builder *builder, const Value *value);     // Of a constant in one register.
const char *value_text(const Builder *builder, const Value *value); // Of a constant. Or NULL.
Value *value_check(Builder *builder, Value *value, VmType *type,
                   const char *context); // Or TypeError.
Value *call_library(Builder *builder, const char *name, Value **arguments, int count);
// Passes each argument in the usual form of its type.
Value *build_native(Builder *builder, VmNativeFunction *function, const void *data, VmType *result,
                    Value **arguments, int count);
Value *build_message(Builder *builder, const char *type, const char *message);
const VmPlace *build_place(Builder *builder);

// A call of C. The types of its arguments and of its result are plain.
typedef struct VmForeignCall {
    const VmPlace *place; // It says whether the call runs safe.
    VmSymbol *symbol;     // The function, or else
    Value *address;       // a pointer to it.
    Value **arguments;
    int count;
    VmType **types, *result; // As C gets them, so a variadic Float32 is a Float64.
    // NULL if the interpreter's own steps can make the call. Else this native makes it, with the
    // function's address in its first slot and `data` in its site.
    VmNativeFunction *native;
    const void *data;
} VmForeignCall;

Value *build_foreign_call(Builder *builder, const VmForeignCall *call);
