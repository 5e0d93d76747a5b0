// A thread, as the collector sees it.
//
// The atomic fields may be read by anyone at any time, so a report needs no help from the thread.
// The others belong to the thread while it is unsafe, and to the collector while the world is
// stopped. The same holds for the roots that `mark_thread` reports: only the thread itself changes
// them, and only while it is unsafe.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct GcHeap GcHeap;

typedef enum GcState {
    GC_UNSAFE, // May touch the heap, so a collector must wait for it.
    GC_SAFE,   // Promises not to touch the heap: in a tagged call, or outside the runtime.
    GC_ASLEEP, // Safe, inside `gc_block`.
    GC_PARKED, // Safe, and waiting for a collection to end.
} GcState;

// Bits of the poll word. The collector owns the low byte; the rest belong to the layer above, which
// must change them with atomic read-modify-write operations.
enum {
    GC_POLL_STOP = 1,
    GC_POLL_STRESS = 2,
    GC_POLL_WATCHED = 4,
    GC_POLL_FIRST_CLIENT_BIT = 256,
};

// A point in a script. Places are never freed while the heap lives.
typedef struct GcPlace {
    const char *file, *function;
    int line, column;
    bool in_library;  // Code that users cannot edit. Reports skip to the first place outside it.
    const char *call; // The C function that is called here, or NULL.
    bool tagged;      // That call is written with gc_safe=true.
} GcPlace;

// A run of zeroed cells of one size, which one thread hands out without a lock.
typedef struct GcWindow {
    char *cursor, *limit;
} GcWindow;

enum { GC_SIZE_CLASSES = 42 };

typedef struct GcList {
    void **items;
    size_t count, capacity;
} GcList;

// The layer above embeds this at the start of its own thread record, and zeroes it.
typedef struct GcThread {
    _Atomic uint32_t poll;
    uint32_t careful; // Not zero if every transition must take its slow path.
    _Atomic uint32_t state;
    _Atomic uint32_t id;            // From 1, and never reused. The owner of a managed lock.
    _Atomic(const void *) position; // Published by the layer above, and read through `locate`.
    // Where the manual safe region began, or NULL outside one.
    _Atomic(const GcPlace *) region;
    _Atomic int task; // The number by which reports name it; 0 for a foreign thread.
    GcHeap *heap;

    GcWindow windows[GC_SIZE_CLASSES];
    char *run_ends[GC_SIZE_CLASSES]; // Cells from each cursor to here are free, and zeroed already.
    uint64_t open_windows;           // One bit for each window that may have cells left.
    _Atomic int64_t allocated_bytes; // Counts open windows in full.
    GcList remembered;               // Old objects into which it has stored young ones.

    struct GcFinalizing *finalizing; // The finalizer that it is running, if any.
    int finalizers_deferred;
    bool owes_finalizers; // It collected, and has yet to run the finalizers that this made due.
    bool disabled_collections;
    bool collection_requested;
    unsigned vain_spins;

    // These belong to whoever holds the heap's list of threads.
    struct GcThread *next, *previous;
    bool dormant; // It has not run since the collection before this one.
} GcThread;

// Called on the thread itself, which starts safe. Neither waits for a thread to reach a safepoint.
void gc_attach(GcHeap *heap, GcThread *thread);
void gc_detach(GcThread *thread); // While safe.

// Writes the thread's places through the client's `locate`, and returns their number.
int gc_locate(const GcThread *thread, const GcPlace **places, int capacity);
