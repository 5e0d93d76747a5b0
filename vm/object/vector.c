// Vectors, and the natives that change many elements at once.
//
// Tasks may race on a vector. So each function reads `buffer` and its `length` once and checks
// against those, a buffer is replaced and never resized, and references are copied a word at a
// time. A race can lose elements, but can never reach outside a buffer.
#include "vm/object/native.h"

#include <string.h>
#include <sys/param.h>

enum { SMALLEST_CAPACITY = 4 };

static const GcLayout *storage_of(const VmVector *vector)
{
    return &vm_type_of(vector)->buffer->layout;
}

static void install(VmThread *thread, VmVector *vector, VmBuffer *buffer)
{
    gc_store(&thread->gc, vector, (void **)&vector->buffer, buffer);
}

static inline VmBuffer *new_buffer(VmThread *thread, const VmType *vector_type, int64_t capacity)
{
    const GcLayout *storage = &vector_type->buffer->layout;
    size_t size;
    if (capacity < 0 || __builtin_mul_overflow((size_t)capacity, storage->element_size, &size) ||
        size > INT64_MAX / 2) {
        vm_raise_message(thread, "ArgumentError", "invalid vector length %lld",
                         (long long)capacity);
        return NULL;
    }
    VmBuffer *buffer = vm_allocate_sized(thread, vector_type->buffer, sizeof *buffer + size);
    if (buffer)
        *buffer = (VmBuffer){0, (char *)(buffer + 1), capacity, buffer};
    return buffer;
}

static VmVector *with_buffer(VmThread *thread, VmType *type, void *buffer)
{
    VmRoots roots;
    vm_push_roots(thread, &roots, &buffer, 1);
    VmVector *vector = buffer ? vm_allocate(thread, type) : NULL;
    vm_pop_roots(thread);
    if (vector)
        vector->buffer = buffer;
    return vector;
}

VmVector *vm_new_vector(VmThread *thread, VmType *type, int64_t length, int64_t capacity)
{
    if (length == 0 && capacity == 0)
        return with_buffer(thread, type, thread->vm->empty_buffer);
    VmBuffer *buffer =
        new_buffer(thread, type, length < 0 || length > capacity ? length : capacity);
    if (buffer)
        buffer->length = length;
    return with_buffer(thread, type, buffer);
}

static VmBuffer *new_view(VmThread *thread)
{
    return vm_allocate_sized(thread, thread->vm->types.view, sizeof(VmBuffer));
}

VmVector *vm_wrap_vector(VmThread *thread, VmType *type, void *data, int64_t length)
{
    VmBuffer *view = new_view(thread);
    if (view)
        *view = (VmBuffer){length, data, length, NULL};
    return with_buffer(thread, type, view);
}

// With `from` NULL, clears the elements.
static void move_elements(VmThread *thread, const GcLayout *storage, VmBuffer *target, int64_t at,
                          const char *from, int64_t count)
{
    char *to = target->data + at * storage->element_size;
    size_t size = (size_t)count * storage->element_size, words = size / sizeof(void *);
    if (!storage->element) {
        if (from)
            memmove(to, from, size);
        return;
    }
    for (size_t step = 0; step < words; step++) {
        size_t i = to < from ? step : words - 1 - step;
        void *word = from ? __atomic_load_n((void **)from + i, __ATOMIC_RELAXED) : NULL;
        __atomic_store_n((void **)to + i, word, __ATOMIC_RELAXED);
    }
    if (from && size)
        gc_wrote_range(&thread->gc, target->owner, to, size);
}

// Moves the elements to a new buffer, `offset` places in.
static VmBuffer *reallocate(VmThread *thread, VmVector *vector, int64_t capacity, int64_t offset)
{
    VmBuffer *buffer = new_buffer(thread, vm_type_of(vector), capacity);
    if (!buffer)
        return NULL;
    const VmBuffer *old = vm_buffer_of(vector);
    int64_t length = vm_length_of(old), count = MIN(length, capacity - offset);
    move_elements(thread, storage_of(vector), buffer, offset, old->data, count);
    buffer->length = offset + count;
    install(thread, vector, buffer);
    return buffer;
}

VmBuffer *vm_reserve(VmThread *thread, VmVector *vector, int64_t capacity)
{
    VmBuffer *buffer = vm_buffer_of(vector);
    if (capacity <= buffer->capacity)
        return buffer;
    int64_t doubled = 2 * vm_length_of(buffer);
    return reallocate(thread, vector, MAX(MAX(capacity, doubled), SMALLEST_CAPACITY), 0);
}

// (vector, capacity, whether it may shrink)
static bool reserve(VmThread *thread, VmSlot *slots)
{
    const VmBuffer *buffer = vm_buffer_of(slots[0].p);
    int64_t wanted = MAX(slots[1].i, vm_length_of(buffer));
    // Growth leaves up to as much again, so only more than that is given back.
    if (slots[2].i && buffer->owner && buffer->owner->capacity / 2 - SMALLEST_CAPACITY > wanted)
        return reallocate(thread, slots[0].p, wanted, 0) != NULL;
    return vm_reserve(thread, slots[0].p, wanted) != NULL;
}

static bool resize(VmThread *thread, VmSlot *slots)
{
    int64_t length = slots[1].i;
    if (length < 0)
        return vm_raise_message(thread, "ArgumentError", "new length must be ≥ 0");
    VmBuffer *buffer = vm_reserve(thread, slots[0].p, length);
    if (!buffer)
        return false;
    int64_t old = vm_length_of(buffer);
    if (length != old)
        __atomic_store_n(&buffer->length, length, __ATOMIC_RELAXED);
    if (length < old)
        move_elements(thread, storage_of(slots[0].p), buffer, length, NULL, old - length);
    return true;
}

// Starts the vector `shift` elements later in the same storage, or earlier if that is negative.
static void shift_start(VmThread *thread, VmVector *vector, VmBuffer *view, const VmBuffer *old,
                        int64_t length, int64_t shift)
{
    *view = (VmBuffer){length - shift, old->data + shift * storage_of(vector)->element_size,
                       old->capacity - shift, old->owner};
    install(thread, vector, view);
}

static bool drop_first(VmThread *thread, VmSlot *slots)
{
    VmVector *vector = slots[0].p;
    VmBuffer *view = new_view(thread), *old = vm_buffer_of(vector);
    int64_t count = slots[1].i, length = vm_length_of(old);
    if (!view)
        return false;
    if (count < 0 || count > length)
        return vm_raise_bounds(thread, vector, count);
    move_elements(thread, storage_of(vector), old, 0, NULL, count);
    shift_start(thread, vector, view, old, length, count);
    return true;
}

static bool grow_first(VmThread *thread, VmSlot *slots)
{
    VmVector *vector = slots[0].p;
    int64_t count = slots[1].i, size = storage_of(vector)->element_size;
    if (count < 0 || count > INT64_MAX / 8)
        return vm_raise_bounds(thread, vector, count);
    void *view = new_view(thread);
    if (!view)
        return false;
    VmBuffer *old = vm_buffer_of(vector);
    int64_t length = vm_length_of(old), shift = -count;
    if (!old->owner || !size || (old->data - old->owner->data) / size < count) {
        // The new buffer has as much room again in front, and keeps the room behind, so that
        // adding at either end in turn takes constant time on average.
        int64_t behind = MIN(old->capacity - length, length);
        VmRoots roots;
        vm_push_roots(thread, &roots, &view, 1);
        old = reallocate(thread, vector, 2 * length + count + behind + SMALLEST_CAPACITY,
                         length + count);
        vm_pop_roots(thread);
        if (!old)
            return false;
        shift = length;
        length = 2 * length + count;
    }
    shift_start(thread, vector, view, old, length, shift);
    if (((VmBuffer *)view)->owner)
        gc_wrote_range(&thread->gc, view, &((VmBuffer *)view)->owner, sizeof(void *));
    return true;
}

static bool copy(VmThread *thread, VmSlot *slots)
{
    VmVector *target = slots[0].p, *source = slots[2].p;
    VmBuffer *to = vm_buffer_of(target), *from = vm_buffer_of(source);
    int64_t to_index = slots[1].i, from_index = slots[3].i, count = slots[4].i;
    if (count == 0)
        return true;
    if (count < 0 || vm_type_of(target) != vm_type_of(source))
        return vm_raise_message(thread, "ArgumentError", "cannot copy these elements");
    if (to_index < 1 || count > vm_length_of(to) - to_index + 1)
        return vm_raise_bounds(thread, target, to_index < 1 ? to_index : vm_length_of(to) + 1);
    if (from_index < 1 || count > vm_length_of(from) - from_index + 1)
        return vm_raise_bounds(thread, source,
                               from_index < 1 ? from_index : vm_length_of(from) + 1);
    const GcLayout *storage = storage_of(target);
    move_elements(thread, storage, to, to_index - 1,
                  from->data + (from_index - 1) * storage->element_size, count);
    return true;
}

const VmNative vm_vector_natives[] = {
    {"vector_resize", resize},
    {"vector_reserve", reserve},
    {"vector_drop_first", drop_first},
    {"vector_grow_first", grow_first},
    {"vector_copy", copy},
    {NULL, NULL},
};
