// Types, and how their values are laid out.
//
// Types are permanent objects, and are interned: two with no `where` in them are equal only if they
// are the same object. Whatever takes a VmRuntime here needs the compiler's lock. The rest only
// reads, and any thread may call it at any time.
#pragma once

#include "support/arena.h"
#include "vm/object/options.h"

#include <stdio.h>

typedef struct VmType VmType;

// The compiler's limits. See support/budget.h.
enum {
    VM_MOST_TYPES = 2000000, // Each specialisation has one, for its arguments.
    VM_DEEPEST_TYPE = 1000,
    VM_LARGEST_TYPE = 1 << 20, // Its parameters or its inline fields, at all depths.
    VM_LARGEST_WALK = 1 << 29, // The bytes that specialising one method may use.
};

// One register of the interpreter. A narrow integer is extended to 64 bits as its sign demands,
// and a Float32 is held as the double of the same value.
typedef union VmSlot {
    int64_t i;
    uint64_t u;
    double f;
    void *p;
} VmSlot;

typedef union VmFloatBits {
    float f;
    uint32_t u;
} VmFloatBits;

typedef enum VmScalar {
    VM_INT8,
    VM_UINT8,
    VM_INT16,
    VM_UINT16,
    VM_INT32,
    VM_UINT32,
    VM_FLOAT32,
    VM_INT64,
    VM_UINT64,
    VM_FLOAT64,
    VM_REFERENCE,
} VmScalar;

static inline bool vm_scalar_is_float(VmScalar scalar)
{
    return scalar == VM_FLOAT32 || scalar == VM_FLOAT64;
}

static inline bool vm_scalar_is_signed(VmScalar scalar)
{
    return scalar == VM_INT8 || scalar == VM_INT16 || scalar == VM_INT32 || scalar == VM_INT64;
}

static inline uint32_t vm_scalar_size(VmScalar scalar)
{
    return scalar >= VM_INT64 ? 8 : scalar >= VM_INT32 ? 4 : scalar >= VM_INT16 ? 2 : 1;
}

// From the low bits of `bits`, as C holds it, to the form that it has in a slot.
static inline VmSlot vm_widen(VmScalar scalar, VmSlot bits)
{
    if (scalar >= VM_INT64)
        return bits;
    if (scalar == VM_FLOAT32)
        return (VmSlot){.f = ((VmFloatBits){.u = (uint32_t)bits.u}).f};
    unsigned unused = 64 - (8U << scalar / 2);
    return scalar % 2 ? (VmSlot){.u = bits.u << unused >> unused}
                      : (VmSlot){.i = (int64_t)(bits.u << unused) >> unused};
}

VmSlot vm_load_scalar(VmScalar scalar, const void *address);
void vm_store_scalar(VmScalar scalar, void *address, VmSlot value);

// The specialised code that must be dropped when a name changes its meaning.
typedef LIST_OF(struct VmCode *) VmDependents;

typedef struct VmMethodTable {
    LIST_OF(struct VmMethod *) methods;
    LIST_OF(struct VmMethod *) general; // Those whose signature is not exact.
    VmDependents dependents;
} VmMethodTable;

// What `Point{Int}` and `Point{Float64}` share.
typedef struct VmFamily {
    const char *name;
    VmType *wrapper;  // Point, which is `Point{T} where T`.
    VmType *template; // Point{T}. Its parameters are the variables in the two below.
    VmType *supertype, **field_types;
    int field_count, always_initialized;
    const char **field_names;
    const bool *field_is_const;
    bool is_abstract, is_mutable, is_scalar, is_function, is_closure, in_library;
    bool is_boxed;   // Immutable, but held by reference: it is recursive, or has no fixed size.
    bool has_layout; // One of its types has been laid out.
    bool is_indexed; // `unloaded` has been filled with the library's methods on it.
    LIST_OF(const struct VmLibraryStatement *) unloaded;
    uint64_t lineage; // For library.c, once it has been needed.
    VmScalar scalar;
    VmMethodTable calls, constructors;
    const struct VmBuiltin *builtin;
} VmFamily;

typedef enum VmTypeKind {
    VM_TYPE_DATA,     // `family`{parameters...}
    VM_TYPE_UNION,    // Of its parameters. Union{} has none.
    VM_TYPE_WHERE,    // `body` where `variable`
    VM_TYPE_VARIABLE, // `lower` <: `name` <: `upper`
    VM_TYPE_VARARG,   // Vararg{parameters[0]}, or with a count. Last in a tuple's parameters.
    VM_TYPE_VALUE,    // A parameter that is no type, such as the 3 of Val{3}.
} VmTypeKind;

// A scalar or a reference somewhere inside an object.
typedef struct VmLeaf {
    VmScalar scalar;
    uint32_t offset;
} VmLeaf;

typedef struct VmField {
    const char *name; // NULL in a tuple.
    VmType *type;
    uint32_t offset, julia_offset;
} VmField;

struct VmType {
    GcLayout layout; // First, so that an object's layout word is its type.
    VmTypeKind kind;
    int32_t id;
    int depth;     // How deeply its parameters nest.
    int extent;    // How many they are, at all depths.
    bool is_open;  // It mentions a variable that it does not bind.
    bool is_exact; // All its values dispatch alike: Type{Int} is exact, and DataType is not.
    bool is_guess; // It is Any, written as the union of a likely type and Any.
    bool is_kind;  // Its values are types.
    int count;
    VmType **parameters;
    union {
        struct {
            VmFamily *family;
            VmType *supertype; // NULL for Any.
        };
        struct {
            VmType *variable, *body;
            VmType *canonical; // The equal type that stands for it as a parameter.
        };
        struct {
            const char *name;
            VmType *lower, *upper;
        };
        void *value;
    };

    // Set by vm_lay_out, which has run for the type of every object.
    bool is_laid_out;
    bool is_inline;    // Held in registers and inside other objects, with no box of its own.
    bool is_too_large; // Its fields pass a limit, and are laid out as references.
    int part_count, part_depth; // Of its inline fields, at all depths.
    uint32_t size, alignment;
    _Atomic uint32_t size_class, slow_allocations; // See `vm_allow_alone`.
    // Julia stores a union of plain types in place. A type that holds one has another layout there.
    uint32_t julia_size, julia_alignment;
    bool differs_from_julia;
    int field_count, leaf_count;
    VmField *fields;
    VmLeaf *leaves;
    void *instance;             // The only value, if there is just one.
    VmType *buffer;             // For a vector, the type of its storage.
    struct VmMethod *method;    // For an exact tuple, the method with just this signature.
    struct VmMatch *match;      // For a tuple, the method that a call with these types last found.
    struct VmDynamicCall *call; // For a tuple, that of C and of transient code.
    LIST_OF(struct VmCode *) codes; // For a tuple, the code specialised for it.
};

static inline VmType *vm_type_of(const void *object)
{
    return ((VmType *const *)object)[-1];
}

static inline bool vm_is_bottom(const VmType *type)
{
    return type->kind == VM_TYPE_UNION && type->count == 0;
}

// What a parameter is to a script: a type, or the 3 of Val{3}.
static inline void *vm_parameter_object(VmType *parameter)
{
    return parameter->kind == VM_TYPE_VALUE ? parameter->value : parameter;
}

// The type itself or the supertype of it that is in `family`, or NULL.
static inline VmType *vm_ancestor_in(VmType *type, const VmFamily *family)
{
    while (type && type->family != family)
        type = type->supertype;
    return type;
}

// type.c: making types.
VmFamily *vm_new_family(VmRuntime *vm, const char *name, VmType **variables, int count,
                        VmType *supertype, VmFamily traits);
VmType *vm_data_type(VmRuntime *vm, VmFamily *family, VmType **given, int count);
VmType *vm_tuple_type(VmRuntime *vm, VmType **elements, int count);
VmType *vm_union_type(VmRuntime *vm, VmType **members, int count);
VmType *vm_guessed_type(VmRuntime *vm, VmType *likely); // Only the specialiser sees these.
VmType *vm_where_type(VmRuntime *vm, VmType *variable, VmType *body);
VmType *vm_variable_type(VmRuntime *vm, const char *name, VmType *lower, VmType *upper);
VmType *vm_vararg_type(VmRuntime *vm, VmType *element, VmType *count);
VmType *vm_value_type(VmRuntime *vm, const void *object);
bool vm_can_be_parameter(const VmRuntime *vm, const void *object);
VmType *vm_vector_type(VmRuntime *vm, VmType *element);
VmType *vm_substitute(VmRuntime *vm, VmType *type, VmType **variables, VmType **values, int count);
// `head{parameters...}`, or NULL if they do not fit it.
VmType *vm_apply_type(VmRuntime *vm, VmType *head, VmType **parameters, int count);
VmType *vm_exact_type_of(VmRuntime *vm, const void *object);
// What `typeof` says of a value of this exact type: Type{Int} becomes DataType.
VmType *vm_visible_type(VmRuntime *vm, VmType *type);
VmType *vm_without_where(VmType *type);
// Gives `inner`, which is part of `type`'s body, those of `type`'s `where`s that it needs.
VmType *vm_rewrap(VmRuntime *vm, VmType *type, VmType *inner);
bool vm_mentions(const VmType *type, const VmType *variable);

// layout.c
VmType *vm_lay_out(VmRuntime *vm, VmType *type);
void vm_find_fields(VmRuntime *vm, Arena *arena, VmType *type); // Only their names and types.
bool vm_is_plain(VmRuntime *vm, VmType *type);
uint32_t vm_stored_size(const VmType *type); // In a field or a vector, once laid out.
// How Julia stores a value of this type in a field or a vector, without a union's tag.
typedef struct VmStorage {
    uint32_t size, alignment;
    bool has_tag;
} VmStorage;
VmStorage vm_julia_storage(VmRuntime *vm, VmType *type);
int vm_field_index(const VmType *type, const char *name);

// subtype.c
bool vm_subtype(const VmRuntime *vm, VmType *sub, VmType *super);
bool vm_same_type(const VmRuntime *vm, VmType *a, VmType *b);
bool vm_isa(const VmRuntime *vm, const void *object, VmType *type);
// Also gives the values of the first `count` variables of `super`, or NULL for those left open.
bool vm_match(const VmRuntime *vm, VmType *sub, VmType *super, VmType **values, int count);

// lattice.c
bool vm_may_overlap(const VmRuntime *vm, VmType *a, VmType *b); // False only if surely disjoint.
VmType *vm_merge_types(VmRuntime *vm, VmType *a, VmType *b);    // For inference. Chains are finite.
VmType *vm_common_supertype(VmRuntime *vm, VmType *a, VmType *b);
VmType *vm_intersect(VmRuntime *vm, VmType *a, VmType *b); // May be too wide.
VmType *vm_subtract(VmRuntime *vm, VmType *a, VmType *b);  // May be too wide.
VmType *vm_tuple_element(const VmType *tuple, int index);  // A last Vararg stands for all the rest.
bool vm_is_fixed_tuple(const VmRuntime *vm, const VmType *type);
enum { VM_LARGEST_SPLIT_UNION = 4, VM_LONGEST_TUPLE = 1 << 14 };

// type_print.c
void vm_print_type(const VmRuntime *vm, FILE *out, VmType *type);
