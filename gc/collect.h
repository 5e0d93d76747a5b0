// Collections, as the layers above ask for them.
#pragma once

#include "gc/heap.h"

// Collects, unless collections are disabled, and then runs the finalizers that are due.
void gc_collect(GcThread *thread, bool full);

// No thread collects while any has collections disabled. Returns this thread's earlier setting.
bool gc_enable(GcThread *thread, bool enabled);

// Reports a root, from `mark_thread` or `mark_globals`. NULL is ignored.
void gc_mark(GcMarker *marker, void *object);

typedef struct GcCollection {
    bool full;
    int64_t time_to_safepoint_ns, pause_ns; // The pause includes the time to safepoint.
    int64_t live_bytes;
} GcCollection;
