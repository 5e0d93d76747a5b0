// Manual safe regions, and the state assertion.
#include "gc/internal.h"

void gc_begin_region(GcThread *thread, const GcPlace *place)
{
    gc_empty_windows(thread);
    atomic_store_explicit(&thread->region, place, memory_order_release);
    gc_notify(thread, GC_EVENT_REGION_CHANGED, NULL);
}

void gc_end_region(GcThread *thread)
{
    atomic_store_explicit(&thread->region, NULL, memory_order_release);
    gc_notify(thread, GC_EVENT_REGION_CHANGED, NULL);
}

void gc_trip_assertion(GcThread *thread, const char *work)
{
    const GcOptions *options = &thread->heap->options;
    if (!options->on_assertion)
        gc_fail("the safepoint protocol was broken by", work);
    options->on_assertion(options->assertion_data, thread, work);
}

bool gc_assert_unsafe(GcThread *thread, const char *work)
{
    if (gc_may_work(thread))
        return true;
    gc_trip_assertion(thread, work);
    return false;
}
