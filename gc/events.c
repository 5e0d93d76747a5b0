// What an observer of the event stream may ask and do.
#include "gc/internal.h"

bool gc_observes(const GcHeap *heap, GcEventKind kind)
{
    return heap->options.observer.events & GC_EVENT_BIT(kind);
}

void gc_emit(GcThread *thread, GcEventKind kind, const void *subject)
{
    gc_notify(thread, kind, subject);
}

void gc_watch_safepoints(GcThread *thread, bool watched)
{
    if (watched == gc_polls(thread, GC_POLL_WATCHED))
        return;
    atomic_fetch_xor(&thread->poll, GC_POLL_WATCHED);
    if (watched)
        gc_empty_windows(thread);
}

void gc_request_collection(GcThread *thread)
{
    thread->collection_requested = true;
}
