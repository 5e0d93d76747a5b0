// The collector and its safepoint protocol, as the layers above use them.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct GcHeap GcHeap;
typedef struct GcMarker GcMarker;

// A reference points at an object's first field, and is aligned to 8 bytes. The word before it
// points at the object's layout and holds nothing else. A reference field may be NULL.
typedef struct GcLayout {
    const char *name; // For the assertion's message.
    uint32_t reference_count;
    const uint32_t *references; // Byte offsets.
    // An array's elements follow its fields. `element` is NULL unless they hold references.
    const struct GcLayout *element;
    uint32_t elements_offset, element_size;
    uint32_t count_offset; // Of the int64_t that counts the elements.
    bool weak;             // The first word is a reference that is set to NULL when its target dies.
} GcLayout;

// Bits of the poll word. The collector owns the low byte; the rest belong to the layer above.
enum { GC_POLL_STOP = 1, GC_POLL_STRESS = 2, GC_POLL_FIRST_CLIENT_BIT = 256 };

// A point in a script. Places are never freed while the heap lives.
typedef struct GcPlace {
    const char *file, *function;
    int line, column;
    bool in_library;  // Code that users cannot edit. Reports skip to the first place outside it.
    const char *call; // The C function that is called here, or NULL.
    bool tagged;      // That call is written with gc_safe=true.
} GcPlace;

// The layer above embeds this at the start of its own thread record.
typedef struct GcThread {
    _Atomic uint32_t poll;
    _Atomic uint32_t state;
    _Atomic(const void *) position; // Published by the layer above, and read through `locate`.
    const GcPlace *region;          // Where the manual safe region began, or NULL outside one.
    _Atomic uint32_t id;            // From 1, and never reused. The owner of a managed lock.
    _Atomic int task;               // The number by which reports name it; 0 for a foreign thread.
    GcHeap *heap;
} GcThread;

typedef struct GcClient {
    void (*mark_thread)(GcThread *thread, GcMarker *marker);
    void (*mark_globals)(void *data, GcMarker *marker);
    void (*run_finalizer)(GcThread *thread, void *function, void *object);
    // Runs `body` on a new attached thread, for --finalizers=thread.
    bool (*start_thread)(void *data, void (*body)(GcThread *thread));
    // Writes the thread's places, innermost first. Asking for more than one walks its frames, which
    // is sound only on the thread itself or while it is blocked.
    int (*locate)(const GcThread *thread, const GcPlace **places, int capacity);
    void *data;
} GcClient;

typedef enum GcWaitKind {
    GC_WAIT_RUNTIME, // A short lock of the runtime's own. Allowed in a manual region.
    GC_WAIT_LOCK,
    GC_WAIT_TASK,
    GC_WAIT_CHANNEL,
    GC_WAIT_EVENT,
    GC_WAIT_SLEEP,
    GC_WAIT_PLACE, // For one of the -t places.
    GC_WAIT_IDLE,  // A pooled thread with no task.
} GcWaitKind;

typedef struct GcWait {
    GcWaitKind kind;
    _Atomic uint32_t *word; // Sleep while it holds `expected`.
    uint32_t expected;
    const _Atomic uint32_t *owner; // Holds the id of the one thread that can end the wait, or NULL.
    int64_t timeout_ns;            // Negative for none.
} GcWait;

typedef struct GcLock {
    _Atomic uint32_t word, owner;
} GcLock;

typedef struct GcOptions GcOptions; // Policies, heap limit, observer, assertion handler.

GcHeap *gc_open(const GcOptions *options, const GcClient *client);
void gc_close(GcHeap *heap);
void gc_attach(GcHeap *heap, GcThread *thread); // On the thread itself. It starts safe.
void gc_detach(GcThread *thread);               // While safe.

void gc_enter_safe(GcThread *thread); // Inline.
void gc_leave_safe(GcThread *thread); // Inline. Parks if the world is stopped.
bool gc_is_safe(const GcThread *thread);
void gc_safepoint(GcThread *thread); // The poll's slow path, and GC.safepoint().
void gc_begin_region(GcThread *thread, const GcPlace *place);
void gc_end_region(GcThread *thread);
// Trips the assertion in a manual region, and returns false if its handler returns.
bool gc_assert_unsafe(GcThread *thread, const char *work);

// The one blocking primitive. It may return early, so callers loop.
void gc_block(GcThread *thread, const GcWait *wait);
void gc_wake(GcThread *thread, _Atomic uint32_t *word, int count);
void gc_yield(GcThread *thread);
int64_t gc_now_ns(GcHeap *heap); // Virtual under search.
void gc_lock(GcThread *thread, GcLock *lock);
void gc_unlock(GcThread *thread, GcLock *lock);

// Objects start zeroed. `size` leaves out the layout word.
unsigned gc_size_class(size_t size); // Inline. For sizes up to GC_LARGEST_SMALL.
void *gc_try_allocate(GcThread *thread, const GcLayout *layout, unsigned size_class); // Inline.
void *gc_allocate(GcThread *thread, const GcLayout *layout, size_t size); // A safepoint; or NULL.
// Lives until the heap closes, is never traced, and is no safepoint. Any thread, in any state.
void *gc_allocate_permanent(GcHeap *heap, const GcLayout *layout, size_t size);
void gc_store(GcThread *thread, void *object, void **field, void *value); // Inline barrier.
void gc_wrote_range(GcThread *thread, void *object, void *start, size_t bytes); // After bulk copies.
void gc_mark(GcMarker *marker, void *object);                                   // NULL is ignored.
void gc_add_pressure(GcThread *thread, int64_t bytes);

void gc_collect(GcThread *thread, bool full);
bool gc_enable(GcThread *thread, bool enabled); // Returns the earlier setting.
void gc_add_finalizer(GcThread *thread, void *object, void *function);
void gc_finalize(GcThread *thread, void *object);
void gc_defer_finalizers(GcThread *thread);  // Nests.
void gc_resume_finalizers(GcThread *thread); // Runs those that waited.
void gc_run_all_finalizers(GcThread *thread);

typedef struct GcStatistics {
    int64_t collections, full_collections, total_pause_ns, max_pause_ns;
    int64_t total_time_to_safepoint_ns, max_time_to_safepoint_ns;
    int64_t allocated_bytes, allocated_since_collection, live_bytes;
} GcStatistics;
GcStatistics gc_statistics(GcHeap *heap);

// The events that the layers above emit. They compile them in only where `gc_observes` says so.
typedef enum GcEventKind {
    GC_EVENT_CALL_ENTERED, // Subject: its GcPlace. Before the thread goes safe.
    GC_EVENT_CALL_LEFT,    // After it is unsafe again.
    GC_EVENT_CALLBACK_ENTERED,
    GC_EVENT_CALLBACK_LEFT,
    GC_EVENT_POINTER_PASSED, // Subject: a pointer that the next call hands to C.
    GC_EVENT_LOCK_WANTED,    // Subject: a managed lock.
    GC_EVENT_LOCK_TAKEN,
    GC_EVENT_LOCK_RELEASED,
    GC_EVENT_POSSIBLE_SAFEPOINT,
    GC_EVENT_SWITCH_POINT,
    GC_EVENT_TASK_STARTED,
    GC_EVENT_TASK_ENDED,
} GcEventKind;
bool gc_observes(const GcHeap *heap, GcEventKind kind);
void gc_emit(GcThread *thread, GcEventKind kind, const void *subject);
