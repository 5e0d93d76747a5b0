// Boxes, strings and symbols, and the identity of objects.
#include "vm/object/object.h"

#include "vm/object/runtime.h"

#include <string.h>

// While pointers are observed, such objects take the slow path, where some get pages of their own.
void vm_allow_alone(const VmRuntime *vm, VmType *type)
{
    if (!vm_observes(vm, GC_EVENT_POINTER_PASSED))
        return;
    type->layout.may_be_alone = true;
    type->size_class = GC_SLOW_CLASS;
}

// A user's struct that is allocated very often goes back to the fast path for good. Any other type
// does so only until the program has a foreign call.
static void *allocate_maybe_alone(VmThread *thread, VmType *type, size_t size)
{
    enum { MOST_SLOW_ALLOCATIONS = 10000 };
    void *object = NULL;
    if (atomic_load_explicit(&type->slow_allocations, memory_order_relaxed) <
        MOST_SLOW_ALLOCATIONS) {
        type->slow_allocations++;
    } else if (!type->family->in_library) {
        type->layout.may_be_alone = false;
        type->size_class = gc_size_class(type->size);
    } else if (!thread->vm->calls_c && size <= GC_LARGEST_SMALL) {
        object = gc_try_allocate(&thread->gc, &type->layout, gc_size_class(size));
    }
    return object ? object : gc_allocate(&thread->gc, &type->layout, size);
}

void *vm_allocate_slowly(VmThread *thread, const VmType *type, size_t size)
{
    void *object = type->layout.may_be_alone ? allocate_maybe_alone(thread, (VmType *)type, size)
                                             : gc_allocate(&thread->gc, &type->layout, size);
    if (!object)
        vm_allocation_failed(thread);
    return object;
}

// A racing task may be changing the value, so each reference is copied whole.
void *vm_copy_value(void *to, const void *from, const VmType *type)
{
    if (!type->layout.reference_count)
        return memcpy(to, from, type->size);
    for (size_t i = 0; i < type->size / sizeof(void *); i++)
        __atomic_store_n((void **)to + i,
                         __atomic_load_n((void *const *)from + i, __ATOMIC_ACQUIRE),
                         __ATOMIC_RELEASE);
    return to;
}

void *vm_box(VmThread *thread, VmType *type, const void *bytes)
{
    if (type->instance)
        return type->instance;
    if (type == thread->vm->types.boolean)
        return thread->vm->booleans[*(const uint8_t *)bytes & 1];
    void *object = vm_allocate(thread, type);
    return object ? vm_copy_value(object, bytes, type) : NULL;
}

// Julia keeps boxes of small integers ready, so a manual region that stores a status code or its
// own state in a global allocates nothing there. It must not trip the assertion here either.
void *vm_box_word(VmThread *thread, VmType *type, VmSlot word)
{
    enum { SMALLEST_READY = -512, LARGEST_READY = 511 };
    if (thread->gc.region && type->family->is_scalar && word.i >= SMALLEST_READY &&
        word.i <= LARGEST_READY) {
        VmSlot box[] = {{.p = type}, word};
        vm_lock_compiler(thread);
        void *ready = vm_value_type(thread->vm, &box[1])->value;
        vm_unlock_compiler(thread);
        return ready;
    }
    VmSlot *object = vm_allocate(thread, type);
    if (object)
        object[0] = word;
    return object;
}

void *vm_allocate_permanent(VmRuntime *vm, VmType *type, size_t size)
{
    void *object;
    while (!(object = gc_allocate_permanent(vm->heap, (GcLayout *)type, size)))
        budget_draw_on_reserve();
    return object;
}

void *vm_box_permanent(VmRuntime *vm, VmType *type, const void *bytes)
{
    if (type->instance)
        return type->instance;
    return memcpy(vm_allocate_permanent(vm, type, type->size), bytes, type->size);
}

void *vm_get_field(VmThread *thread, void *object, int index)
{
    const VmField *field = &vm_type_of(object)->fields[index];
    const char *stored = (char *)object + field->offset;
    void *value = field->type->is_inline ? vm_box(thread, field->type, stored)
                                         : __atomic_load_n((void **)stored, __ATOMIC_ACQUIRE);
    bool defined = value || field->type->is_inline;
    for (uint32_t i = 0; value && field->type->is_inline && i < field->type->layout.reference_count;
         i++)
        defined &= *(void **)((char *)value + field->type->layout.references[i]) != NULL;
    if (defined)
        return value;
    vm_raise(thread, "UndefRefError", NULL, 0);
    return NULL;
}

static VmType *type_for(VmThread *thread, void *const *elements, int count)
{
    VmRuntime *vm = thread->vm;
    VmType *types[count + 1];
    vm_lock_compiler(thread);
    for (int i = 0; i < count; i++)
        types[i] = vm_exact_type_of(vm, elements[i]);
    VmType *type = vm_lay_out(vm, vm_tuple_type(vm, types, count));
    return vm_unlock_within_budget(thread) ? type : NULL;
}

void *vm_new_tuple(VmThread *thread, void *const *elements, int count, _Atomic(VmType *) *last)
{
    VmType *type = last ? *last : NULL;
    for (int i = 0; type && i < count; i++)
        type = type->parameters[i] == vm_type_of(elements[i]) ? type : NULL;
    if (!type && (type = type_for(thread, elements, count)) && last)
        *last = type;
    char *tuple = !type ? NULL : type->instance ? type->instance : vm_allocate(thread, type);
    for (int i = 0; tuple && i < count; i++)
        memcpy(tuple + type->fields[i].offset,
               type->fields[i].type->is_inline ? elements[i] : &elements[i],
               vm_stored_size(type->fields[i].type));
    return tuple;
}

static bool is_compared_by_address(const VmRuntime *vm, const VmType *type)
{
    return type->family->is_mutable || type->is_kind || type == vm->types.symbol;
}

// Pairs of objects that are still to be compared. A structure may be deeper than the C stack.
typedef struct Pending {
    Arena arena;
    LIST_OF(const void *) objects;
} Pending;

static bool same_contents(const VmRuntime *vm, const char *a, const char *b, Pending *pending)
{
    if (!a || !b || vm_type_of(a) != vm_type_of(b))
        return false;
    const VmType *type = vm_type_of(a);
    if (is_compared_by_address(vm, type))
        return type->is_kind && vm_same_type(vm, (VmType *)a, (VmType *)b);
    if (type == vm->types.string) {
        const VmString *first = (const VmString *)a, *second = (const VmString *)b;
        return first->length == second->length &&
               memcmp(first->bytes, second->bytes, (size_t)first->length) == 0;
    }
    for (int i = 0; i < type->leaf_count; i++) {
        VmLeaf leaf = type->leaves[i];
        if (memcmp(a + leaf.offset, b + leaf.offset, vm_scalar_size(leaf.scalar)) == 0)
            continue;
        if (leaf.scalar != VM_REFERENCE)
            return false;
        LIST_PUSH(&pending->arena, pending->objects, *(void *const *)(a + leaf.offset));
        LIST_PUSH(&pending->arena, pending->objects, *(void *const *)(b + leaf.offset));
    }
    return true;
}

bool vm_identical(const VmRuntime *vm, const void *a, const void *b)
{
    const void *first_few[16];
    Pending pending = {.objects = {first_few, 0, 16}};
    bool same = a == b || same_contents(vm, a, b, &pending);
    while (same && pending.objects.count) {
        const void **pair = &pending.objects.items[pending.objects.count -= 2];
        same = same_contents(vm, pair[0], pair[1], &pending);
    }
    if (pending.arena.chunks)
        arena_free(&pending.arena);
    return same;
}

static uint64_t hash_bytes(const char *bytes, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (uint8_t)bytes[i]) * 0x100000001b3;
    return hash_mix(hash, length);
}

// Hashing stops at a small depth: equal objects agree on whatever part of them is looked at.
static uint64_t hash_to_depth(const VmRuntime *vm, const void *object, int depth)
{
    if (!object || depth == 0)
        return 0;
    const VmType *type = vm_type_of(object);
    if (type == vm->types.string || type == vm->types.symbol)
        return hash_bytes(((const VmString *)object)->bytes,
                          (size_t)((const VmString *)object)->length);
    if (type->is_kind)
        return type == vm->types.union_all ? 1
                                           : hash_mix(1, (uint64_t)((const VmType *)object)->id);
    if (is_compared_by_address(vm, type))
        return hash_mix(0, gc_identity_of(vm->heap, object));
    uint64_t hash = hash_mix(2, (uint64_t)type->id);
    for (int i = 0; i < type->leaf_count; i++) {
        VmSlot leaf =
            vm_load_scalar(type->leaves[i].scalar, (const char *)object + type->leaves[i].offset);
        hash = hash_mix(hash, type->leaves[i].scalar == VM_REFERENCE
                                  ? hash_to_depth(vm, leaf.p, depth - 1)
                                  : leaf.u);
    }
    return hash;
}

uint64_t vm_identity_hash(const VmRuntime *vm, const void *object)
{
    return hash_to_depth(vm, object, 8);
}

// C code that has a vector in a variable may also have a pointer to its elements.
void vm_visit_pinned(GcMarker *marker, void *object)
{
    gc_visit_pinned(marker, object);
    bool is_vector = object && gc_may_move_roots(marker) && vm_type_of(object)->buffer;
    VmBuffer *buffer = is_vector ? ((VmVector *)object)->buffer : NULL;
    if (buffer) {
        gc_visit_pinned(marker, buffer);
        gc_visit_pinned(marker, buffer->owner);
    }
}

static VmString *fill_string(VmString *string, const char *bytes, size_t length)
{
    if (string)
        string->length = (int64_t)length;
    if (string && bytes)
        memcpy(string->bytes, bytes, length);
    return string;
}

VmString *vm_new_string(VmThread *thread, const char *bytes, size_t length)
{
    size_t size = length > INT64_MAX / 2 ? INT64_MAX / 2 : sizeof(VmString) + length + 1;
    return fill_string(vm_allocate_sized(thread, thread->vm->types.string, size), bytes, length);
}

typedef struct Text {
    const char *bytes;
    size_t length;
} Text;

static bool has_text(const void *item, const void *key)
{
    const VmString *symbol = item;
    const Text *text = key;
    return (size_t)symbol->length == text->length &&
           memcmp(symbol->bytes, text->bytes, text->length) == 0;
}

// Gives a string or symbol that is never freed. With a `table`, each is made only once.
static VmString *permanent(VmRuntime *vm, Table *table, VmType *type, Text text)
{
    void *made = NULL,
         **place = table ? table_entry(&vm->arena, table, hash_bytes(text.bytes, text.length),
                                       has_text, &text)
                         : &made;
    size_t size =
        sizeof(VmString) + text.length + (type == vm->types.symbol ? 3 * sizeof(void *) : 1);
    if (!*place)
        *place = fill_string(vm_allocate_permanent(vm, type, size), text.bytes, text.length);
    return *place;
}

VmString *vm_literal_string(VmRuntime *vm, const char *bytes, size_t length, bool is_shared)
{
    return permanent(vm, is_shared ? &vm->literals : NULL, vm->types.string, (Text){bytes, length});
}

const char *vm_intern(VmRuntime *vm, const char *bytes, size_t length)
{
    return permanent(vm, &vm->symbols, vm->types.symbol, (Text){bytes, length})->bytes;
}

const char *vm_name(VmRuntime *vm, const char *text)
{
    return vm_intern(vm, text, strlen(text));
}
