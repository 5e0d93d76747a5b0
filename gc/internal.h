// The heap's record, and what the files of gc/ share. No other layer includes this.
#pragma once

#include "gc/gc.h"
#include "gc/poison.h"

#include <sys/types.h>

// What --gc-stress writes over a dead cell. As a pointer it is one that no processor accepts.
#define GC_POISONED_LAYOUT ((const GcLayout *)0xdbdbdbdbdbdbdbdb)

enum {
    GC_POISON_BYTE = 0xdb,
    GC_BLOCK_CAPACITY = GC_BLOCK_SIZE - GC_FIRST_CELL,
    GC_CARD_SIZE = 512,
    GC_LONGEST_RUN = 32, // In blocks. A longer object has a mapping to itself.
    GC_CACHE_LINE = 64,
    GC_VISITED = 0x80, // Added to a mark byte during a walk, and taken off at its end.
};

// Guards a few steps that reach no safepoint, so a thread may wait for it in any state.
typedef _Atomic uint32_t GcMutex;

struct GcMarker {
    GcList stack, large_arrays, weak_objects;
    int64_t marked_bytes;
};

typedef struct GcFinalizer {
    void *object, *function;
    size_t chain; // One more than the index of the next entry in its bucket, or 0.
} GcFinalizer;

typedef struct GcFinalizers {
    GcFinalizer *items;
    size_t count, capacity;
} GcFinalizers;

struct GcHeap {
    GcOptions options;
    GcClient client;
    int spin_limit;
    _Atomic int queued_tasks, disablers, thread_count;
    _Atomic pid_t process;

    // The protocol. Parked threads spin on the first line, so the collector leaves it alone.
    _Alignas(
        GC_CACHE_LINE) _Atomic uint32_t collector; // The id of the thread that stops the world.
    _Atomic uint32_t collector_asleep;
    _Atomic uint32_t parked, sleepers; // The threads in `gc_park`, and those of them that sleep.

    // Guarded by `threads_mutex`, which the collector holds while the world is stopped.
    _Alignas(GC_CACHE_LINE) GcMutex threads_mutex;
    GcThread *threads;
    uint32_t last_id;
    GcList detached_remembered;
    int64_t detached_allocated_bytes, allocated_at_collection;
    GcStatistics statistics;

    // Written only while the world is stopped.
    GcMarker marker;
    int64_t old_bytes, old_budget, young_budget, stress_credit, courtesy_until_ns;

    // Guarded by `space_mutex`.
    _Alignas(GC_CACHE_LINE) GcMutex space_mutex;
    _Atomic int64_t young_bytes, young_foreign_bytes, foreign_bytes;
    GcList chunks;
    size_t first_chunk_for[GC_LONGEST_RUN + 1]; // By the length of the run that is wanted.
    bool has_unmapped_chunks;
    GcBlock *young_blocks; // Lent to threads since the last collection.
    GcBlock *partial_blocks[GC_SIZE_CLASSES];
    GcWindow permanent;
    GcFinalizers finalizers, due_finalizers;
    size_t old_finalizers, indexed_finalizers;
    size_t *finalizer_buckets, finalizer_bucket_count;
    bool finalizing_at_exit;

    _Atomic uint32_t finalizer_thread, finalizer_thread_id, finalizer_calls;
};

// fail.c. The first is for a fault in the program, and aborts. The second exits with the status 1.
_Noreturn void gc_fail(const char *problem, const char *detail);
_Noreturn void gc_give_up(const char *problem, const char *detail);

// heap.c
// The child of a fork has copies of the other threads' records, but none of the threads.
bool gc_has_lost_threads(const GcHeap *heap);
bool gc_list_reserve(GcList *list); // Makes room for one more item, if there is memory.
void gc_list_grow(GcList *list);    // The same, where neither a store nor a trace could fail.

// protocol.c
void gc_stand_aside(GcThread *thread, GcState state); // Goes into a safe state, with a fence.
// Fails if another thread got there first, or at the deadline, if that is not 0. The thread that
// succeeds holds `threads_mutex` until it restarts the world, or cancels the stop.
bool gc_stop_world(GcThread *thread, int64_t deadline_ns);
void gc_restart_world(GcThread *thread); // After a collection.
void gc_cancel_stop(GcThread *collector);

// wait.c
void gc_sleep(GcThread *thread, const GcWait *wait); // With no change of state.
void gc_mutex_lock(GcHeap *heap, GcMutex *mutex);
void gc_mutex_unlock(GcHeap *heap, GcMutex *mutex);
bool gc_has_membarrier(void);
void gc_membarrier(void);

// allocate.c
void gc_give_up_blocks(GcThread *thread);

// region.c
void gc_trip_assertion(GcThread *thread, const char *work);

// collect.c
typedef enum GcReason {
    GC_BECAUSE_DUE,
    GC_BECAUSE_STRESS,
    GC_BECAUSE_YOUNG_ASKED,
    GC_BECAUSE_FULL_ASKED,
} GcReason;
void gc_collect_because(GcThread *thread, GcReason reason); // It runs no finalizer.
void gc_answer_poll(GcThread *thread, const GcLayout *allocating);
void gc_set_budgets(GcHeap *heap, bool full, int running_threads);

// mark.c
void gc_mark_heap(GcHeap *heap, bool full);
void gc_mark_thread(GcThread *thread, GcMarker *marker);
void gc_drain(GcMarker *marker);
void gc_push_references(GcList *stack, const void *object); // Old and young alike.

// walk.c
void gc_push_roots(GcHeap *heap, GcMarker *roots);
// Visits all that the stack leads to, until `visit` returns false, and gives its last answer.
bool gc_walk(GcList *stack, bool (*visit)(const void *object, const void *data), const void *data);

// verify.c
void gc_verify(GcHeap *heap);

// space.c
GcBlock *gc_take_blocks(GcHeap *heap, GcBlockKind kind, size_t bytes); // With room for `bytes`.
// The block whose span holds `address`, or NULL. `*in_heap` says whether any chunk holds it.
GcBlock *gc_find_block(const GcHeap *heap, const void *address, bool *in_heap);
void gc_clear_marks(GcHeap *heap);
void gc_sweep(GcHeap *heap, bool full);
// Unmaps the empty chunks past the first `keep` bytes; or every chunk, if `keep` is 0.
void gc_release_chunks(GcHeap *heap, size_t keep);

// finalize.c
void gc_mark_running_finalizers(GcThread *thread, GcMarker *marker);
void gc_mark_finalizers(GcMarker *marker, const GcFinalizers *list, size_t first);
void gc_find_due_finalizers(GcHeap *heap, bool full);

static inline void gc_notify(GcThread *thread, GcEventKind kind, const void *subject)
{
    const GcObserver *observer = &thread->heap->options.observer;
    if (observer->events & GC_EVENT_BIT(kind))
        observer->notify(observer->data, thread, kind, subject);
}

static inline bool gc_polls(const GcThread *thread, uint32_t bits)
{
    return atomic_load_explicit(&thread->poll, memory_order_relaxed) & bits;
}

static inline bool gc_may_work(const GcThread *thread)
{
    return !gc_is_safe(thread) && !atomic_load_explicit(&thread->region, memory_order_relaxed);
}

static inline bool gc_collection_is_due(const GcHeap *heap)
{
    return heap->young_bytes + heap->young_foreign_bytes > heap->young_budget;
}

static inline char *gc_first_cell(GcBlock *block)
{
    return (char *)block + GC_FIRST_CELL;
}

static inline void gc_list_push(GcList *list, void *item)
{
    if (__builtin_expect(list->count == list->capacity, 0))
        gc_list_grow(list);
    list->items[list->count++] = item;
}

static inline void gc_pause(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}
