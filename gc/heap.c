// The life of a heap, and of the threads that are attached to it.
#include "gc/internal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// About as long as it takes to sleep and be woken.
enum { SPIN_LIMIT = 400 };

bool gc_list_reserve(GcList *list)
{
    if (list->count < list->capacity)
        return true;
    size_t capacity = list->capacity ? 2 * list->capacity : 64;
    void **items = realloc(list->items, capacity * sizeof *items);
    if (items)
        *list = (GcList){items, list->count, capacity};
    return items != NULL;
}

void gc_list_grow(GcList *list)
{
    if (!gc_list_reserve(list))
        gc_out_of_memory("the collector's own tables");
}

GcHeap *gc_open(const GcOptions *options, const GcClient *client)
{
    GcHeap *heap = aligned_alloc(_Alignof(GcHeap), sizeof *heap);
    if (!heap)
        return NULL;
    memset(heap, 0, sizeof *heap);
    heap->options = *options;
    heap->client = *client;
    if (options->handshake == GC_HANDSHAKE_MEMBARRIER && !gc_has_membarrier())
        heap->options.handshake = GC_HANDSHAKE_FENCE;
    // A search runs one thread at a time, so nothing changes while that one spins.
    heap->spin_limit = options->observer.scheduler ? 0 : SPIN_LIMIT;
    gc_set_budgets(heap, true, 1);
    return heap;
}

void gc_close(GcHeap *heap)
{
    gc_release_chunks(heap, 0);
    free(heap->chunks.items);
    free(heap->detached_remembered.items);
    free(heap->marker.stack.items);
    free(heap->marker.large_arrays.items);
    free(heap->marker.weak_objects.items);
    free(heap->finalizers.items);
    free(heap->due_finalizers.items);
    free(heap->finalizer_buckets);
    free(heap);
}

// A new thread is dormant: its poll word is raised, so it checks for a stop before it first runs.
void gc_attach(GcHeap *heap, GcThread *thread)
{
    thread->heap = heap;
    thread->careful =
        heap->options.handshake == GC_HANDSHAKE_FENCE || gc_observes(heap, GC_EVENT_STATE_CHANGED);
    thread->state = GC_SAFE;
    thread->poll |= GC_POLL_STOP | (heap->options.stress ? GC_POLL_STRESS : 0);

    gc_mutex_lock(heap, &heap->threads_mutex);
    thread->id = ++heap->last_id;
    thread->dormant = true;
    thread->previous = NULL;
    thread->next = heap->threads;
    if (thread->next)
        thread->next->previous = thread;
    heap->threads = thread;
    if (heap->thread_count <= 1)
        heap->process = getpid();
    heap->thread_count++;
    gc_mutex_unlock(heap, &heap->threads_mutex);
    gc_notify(thread, GC_EVENT_THREAD_ATTACHED, NULL);
}

void gc_detach(GcThread *thread)
{
    GcHeap *heap = thread->heap;
    gc_notify(thread, GC_EVENT_THREAD_DETACHED, NULL);
    gc_enable(thread, true);

    gc_mutex_lock(heap, &heap->threads_mutex);
    gc_give_up_blocks(thread);
    heap->detached_allocated_bytes += atomic_exchange(&thread->allocated_bytes, 0);
    for (size_t index = 0; index < thread->remembered.count; index++)
        gc_list_push(&heap->detached_remembered, thread->remembered.items[index]);
    free(thread->remembered.items);
    thread->remembered = (GcList){0};
    *(thread->previous ? &thread->previous->next : &heap->threads) = thread->next;
    if (thread->next)
        thread->next->previous = thread->previous;
    heap->thread_count--;
    gc_mutex_unlock(heap, &heap->threads_mutex);
}

bool gc_has_lost_threads(const GcHeap *heap)
{
    return heap->thread_count > 1 && heap->process != getpid();
}

int gc_locate(const GcThread *thread, const GcPlace **places, int capacity)
{
    const GcClient *client = &thread->heap->client;
    return client->locate ? client->locate(thread, places, capacity) : 0;
}

const GcOptions *gc_options(const GcHeap *heap)
{
    return &heap->options;
}

void gc_set_queued_tasks(GcHeap *heap, int count)
{
    atomic_store_explicit(&heap->queued_tasks, count, memory_order_relaxed);
}

int gc_queued_tasks(const GcHeap *heap)
{
    return heap->queued_tasks;
}

GcStatistics gc_statistics(GcHeap *heap)
{
    gc_mutex_lock(heap, &heap->threads_mutex);
    GcStatistics statistics = heap->statistics;
    statistics.allocated_bytes = heap->detached_allocated_bytes;
    for (GcThread *thread = heap->threads; thread; thread = thread->next)
        statistics.allocated_bytes += thread->allocated_bytes;
    statistics.allocated_since_collection =
        statistics.allocated_bytes - heap->allocated_at_collection;
    gc_mutex_unlock(heap, &heap->threads_mutex);
    return statistics;
}
