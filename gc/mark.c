// Marking, and the slow path of the write barrier that feeds it.
//
// The stack is explicit, so a list of any length can be marked. An object is marked when it is
// popped, which is also when its fields are first needed.
#include "gc/internal.h"

#include <string.h>

enum { SLICE_BYTES = 4096 };

void gc_mark(GcMarker *marker, void *object)
{
    if (object)
        gc_list_push(&marker->stack, object);
}

static inline void push_fields(GcList *stack, const char *fields, const GcLayout *layout, bool all)
{
    // The first field is pushed last, so that objects are visited in the order they were linked.
    for (uint32_t index = layout->reference_count; index-- > 0;) {
        void *const *field = (void *const *)(fields + layout->references[index]);
        void *target = __atomic_load_n(field, __ATOMIC_ACQUIRE);
        if (target && (all || gc_mark_of(target) == GC_YOUNG))
            gc_list_push(stack, target);
    }
}

// Pushes the elements that overlap the object's bytes from `start` up to `end`.
static void push_elements(GcList *stack, const char *object, size_t start, size_t end, bool all)
{
    const GcLayout *layout = gc_layout_of(object);
    size_t first = layout->elements_offset, size = layout->element_size;
    size_t last = first + (size_t)(*(const int64_t *)(object + layout->count_offset)) * size;
    size_t offset = start > first ? start - (start - first) % size : first;
    for (; offset < end && offset < last; offset += size)
        push_fields(stack, object + offset, layout->element, all);
}

void gc_push_references(GcList *stack, const void *object)
{
    push_fields(stack, object, gc_layout_of(object), true);
    if (gc_layout_of(object)->element)
        push_elements(stack, object, 0, SIZE_MAX, true);
}

static inline void scan(GcMarker *marker, void *object, bool with_elements)
{
    const GcLayout *layout = gc_layout_of(object);
    if (layout == GC_POISONED_LAYOUT)
        gc_fail("a dead object is still referred to:", "a root or a write barrier is missing");
    push_fields(&marker->stack, object, layout, false);
    if (layout->element && with_elements)
        push_elements(&marker->stack, object, 0, SIZE_MAX, false);
    if (layout->weak)
        gc_list_push(&marker->weak_objects, object);
}

static void drain_stack(GcMarker *marker)
{
    while (marker->stack.count > 0) {
        void *object = marker->stack.items[--marker->stack.count];
        if (gc_mark_of(object) != GC_YOUNG)
            continue;
        atomic_store_explicit(gc_mark_byte(object), GC_OLD, memory_order_relaxed);
        GcBlock *block = gc_block_of(object);
        block->live_bytes += block->cell_size;
        marker->marked_bytes += (int64_t)block->cell_size;
        scan(marker, object, !block->cards);
        if (block->cards)
            gc_list_push(&marker->large_arrays, object);
    }
}

// A large array is taken a slice at a time, so that the stack stays small however long it is.
void gc_drain(GcMarker *marker)
{
    drain_stack(marker);
    while (marker->large_arrays.count > 0) {
        const char *array = marker->large_arrays.items[--marker->large_arrays.count];
        size_t size = (size_t)((const char *)gc_block_of(array)->cards - array);
        for (size_t offset = 0; offset < size; offset += SLICE_BYTES) {
            push_elements(&marker->stack, array, offset, offset + SLICE_BYTES, false);
            drain_stack(marker);
        }
    }
}

// A small object is remembered whole. A large array stays GC_OLD, so that each store of a young
// reference comes here and dirties its card.
void gc_wrote_range(GcThread *thread, void *object, void *start, size_t bytes)
{
    if (bytes == 0 || gc_mark_of(object) != GC_OLD)
        return;
    GcBlock *block = gc_block_of(object);
    if (block->cards) {
        size_t offset = (size_t)((char *)start - (char *)object);
        for (size_t card = offset / GC_CARD_SIZE; card * GC_CARD_SIZE < offset + bytes; card++)
            atomic_store_explicit(&block->cards[card], 1, memory_order_relaxed);
        if (atomic_load_explicit(&block->has_dirty_cards, memory_order_relaxed))
            return;
        atomic_store_explicit(&block->has_dirty_cards, true, memory_order_relaxed);
    } else {
        atomic_store_explicit(gc_mark_byte(object), GC_REMEMBERED, memory_order_relaxed);
    }
    // Two threads may both get here, and an object that is listed twice does no harm.
    gc_list_push(&thread->remembered, object);
}

static void clean_cards(GcMarker *marker, char *object, bool full)
{
    GcBlock *block = gc_block_of(object);
    char *cards = (char *)block->cards;
    char *end = cards + (size_t)(cards - object - 1) / GC_CARD_SIZE + 1;
    for (char *card = cards; (card = memchr(card, 1, (size_t)(end - card))); card++) {
        size_t offset = (size_t)(card - cards) * GC_CARD_SIZE;
        *card = 0;
        if (!full)
            push_elements(&marker->stack, object, offset, offset + GC_CARD_SIZE, false);
    }
    block->has_dirty_cards = false;
}

// A full collection has cleared the marks, and has only the cards left to clean.
static void forget_remembered(GcMarker *marker, GcList *remembered, bool full)
{
    for (size_t index = 0; index < remembered->count; index++) {
        void *object = remembered->items[index];
        bool has_cards = gc_block_of(object)->cards;
        if (has_cards)
            clean_cards(marker, object, full);
        if (!full) {
            atomic_store_explicit(gc_mark_byte(object), GC_OLD, memory_order_relaxed);
            scan(marker, object, !has_cards);
        }
    }
    remembered->count = 0;
}

static void clear_weak_references(GcMarker *marker)
{
    while (marker->weak_objects.count > 0) {
        void **target = marker->weak_objects.items[--marker->weak_objects.count];
        if (*target && gc_mark_of(*target) == GC_YOUNG)
            *target = NULL;
    }
}

void gc_mark_thread(GcThread *thread, GcMarker *marker)
{
    thread->heap->client.mark_thread(thread, marker);
    gc_mark_running_finalizers(thread, marker);
}

void gc_mark_heap(GcHeap *heap, bool full)
{
    GcMarker *marker = &heap->marker;
    marker->marked_bytes = 0;
    if (full)
        gc_clear_marks(heap);

    forget_remembered(marker, &heap->detached_remembered, full);
    for (GcThread *thread = heap->threads; thread; thread = thread->next) {
        if (thread->dormant && !full)
            continue;
        forget_remembered(marker, &thread->remembered, full);
        gc_mark_thread(thread, marker);
    }
    heap->client.mark_globals(heap->client.data, marker);
    gc_drain(marker);

    // As in Julia, a weak reference is cleared even though a finalizer will see its target again.
    clear_weak_references(marker);
    gc_find_due_finalizers(heap, full);
    clear_weak_references(marker);
    heap->old_bytes = (full ? 0 : heap->old_bytes) + marker->marked_bytes;
}
