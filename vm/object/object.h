// The objects that C code handles: boxes, strings, symbols and vectors.
//
// Whatever takes a VmThread may allocate, so it is a safepoint. It returns NULL or false with the
// thread's failure set.
#pragma once

#include "vm/object/runtime.h"

// Strings and symbols. A NUL follows the bytes.
typedef struct VmString {
    int64_t length;
    char bytes[];
} VmString;

// A vector's storage. Only `length` ever changes, and never beyond `capacity`, so a racing task
// that holds a buffer stays inside it. Elements past `length` hold no references.
typedef struct VmBuffer {
    int64_t length;
    char *data;
    int64_t capacity;
    struct VmBuffer *owner; // The object that holds the elements: itself, another, or NULL for C's.
} VmBuffer;

// Read `buffer` once, and check indices against that very buffer.
typedef struct VmVector {
    VmBuffer *buffer;
} VmVector;

static inline VmBuffer *vm_buffer_of(const VmVector *vector)
{
    return __atomic_load_n(&vector->buffer, __ATOMIC_ACQUIRE);
}

static inline int64_t vm_length_of(const VmBuffer *buffer)
{
    return __atomic_load_n(&buffer->length, __ATOMIC_RELAXED);
}

void vm_allow_alone(const VmRuntime *vm, VmType *type); // For one whose objects C may get.
void *vm_allocate_slowly(VmThread *thread, const VmType *type, size_t size);

static inline void *vm_allocate_sized(VmThread *thread, const VmType *type, size_t size)
{
    bool is_plain = !atomic_load_explicit(&type->layout.may_be_alone, memory_order_relaxed);
    void *object = is_plain && size <= GC_LARGEST_SMALL
                       ? gc_try_allocate(&thread->gc, &type->layout, gc_size_class(size))
                       : NULL;
    return object ? object : vm_allocate_slowly(thread, type, size);
}

static inline void *vm_allocate(VmThread *thread, VmType *type)
{
    return vm_allocate_sized(thread, type, type->size);
}

void *vm_box(VmThread *thread, VmType *type,
             const void *bytes); // The bytes' references are rooted.
void *vm_copy_value(void *to, const void *from, const VmType *type); // With no write barrier.
void *vm_box_word(VmThread *thread, VmType *type, VmSlot word); // Its first; the others are zero.
void *vm_allocate_permanent(VmRuntime *vm, VmType *type, size_t size);
void *vm_box_permanent(VmRuntime *vm, VmType *type, const void *bytes);
void *vm_get_field(VmThread *thread, void *object, int index); // From 0. The object is rooted.
// The elements are rooted. A caller whose count is fixed may keep the `last` type, to save a lock.
void *vm_new_tuple(VmThread *thread, void *const *elements, int count, _Atomic(VmType *) *last);
bool vm_identical(const VmRuntime *vm, const void *a, const void *b); // ===
uint64_t vm_identity_hash(const VmRuntime *vm, const void *object);   // Agrees with ===.
bool vm_is_well_typed(void *runtime, const void *object);             // For the heap verifier.

VmString *vm_new_string(VmThread *thread, const char *bytes, size_t length); // NULL bytes: zeroes.
VmString *vm_literal_string(VmRuntime *vm, const char *bytes, size_t length, bool is_shared);
// A name is the bytes of a symbol. This needs the compiler's lock.
const char *vm_intern(VmRuntime *vm, const char *bytes, size_t length);
const char *vm_name(VmRuntime *vm, const char *text);

static inline VmString *vm_symbol_of(const char *name)
{
    return (VmString *)(name - offsetof(VmString, bytes));
}

// After a symbol's bytes lie its two bindings: the program's, then the library's.
static inline struct VmBinding **vm_bindings_of(const char *name)
{
    return (struct VmBinding **)name + vm_symbol_of(name)->length / sizeof(void *) + 1;
}

// `type` is laid out. From the library, pass `_boxed(Vector{T})` or a vector of that type.
VmVector *vm_new_vector(VmThread *thread, VmType *type, int64_t length, int64_t capacity);
VmVector *vm_wrap_vector(VmThread *thread, VmType *type, void *data, int64_t length);
// Returns the rooted vector's buffer, after giving it room for `capacity` elements.
VmBuffer *vm_reserve(VmThread *thread, VmVector *vector, int64_t capacity);

static inline VmType *vm_element_type(const VmVector *vector)
{
    return vm_type_of(vector)->parameters[0];
}
