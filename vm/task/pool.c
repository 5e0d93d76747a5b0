// The life of the pool, of its threads, and of each task's record.
#include "vm/task/scheduler.h"

#include <stdlib.h>
#include <sys/param.h>

enum { THREAD_STACK_BYTES = 8 << 20, FIRST_SEAT = 2, FIRST_BUCKETS = 16 };

// Tells an observer of the first and the last tasks that were set aside. There may be a million.
static int each_task(void *data, GcTaskVisitor *visit, void *visitor_data)
{
    enum { AT_EACH_END = 100, MOST_PLACES = 24, ATTEMPTS = 10000 };
    VmPool *pool = data;
    for (int attempt = 0; !gc_mutex_try(&pool->mutex); gc_pause())
        if (++attempt == ATTEMPTS)
            return 0;
    int left_out = MAX(0, pool->aside_count - 2 * AT_EACH_END), seen = 0;
    VmTask *among_last = TAILQ_LAST(&pool->aside, VmQueue);
    for (int i = 1; left_out && i < AT_EACH_END; i++)
        among_last = TAILQ_PREV(among_last, VmQueue, aside);
    for (VmTask *task = TAILQ_FIRST(&pool->aside); task;) {
        const GcPlace *places[MOST_PLACES];
        const VmContext *context = &task->context;
        int count = task->has_started
                        ? vm_places_of(context->position, context->frame, places, MOST_PLACES)
                        : 0;
        GcTask view = task->view;
        if (view.wait.kind == GC_WAIT_SLEEP && task->seat)
            view.wait.owner = &task->seat->holder;
        if (task->has_started || task->seat)
            visit(visitor_data, &view, places, count);
        task = ++seen == AT_EACH_END && left_out ? among_last : TAILQ_NEXT(task, aside);
    }
    vm_unlock_pool(pool);
    return left_out;
}

bool vm_open_pool(VmRuntime *vm)
{
    VmPool *pool = vm->pool = calloc(1, sizeof *pool + sizeof(VmSeat) * vm->options.seats);
    if (!pool || !(pool->buckets = malloc(FIRST_BUCKETS * sizeof(VmQueue))))
        return false;
    pool->vm = vm;
    pool->world = gc_world_of(vm->heap);
    pool->world->each_task = each_task;
    pool->world->task_data = pool;
    pool->task_count = 1;
    for (; pool->bucket_count < FIRST_BUCKETS; pool->bucket_count++)
        TAILQ_INIT(&pool->buckets[pool->bucket_count]);
    TAILQ_INIT(&pool->ready);
    TAILQ_INIT(&pool->aside);
    TAILQ_INIT(&pool->idle);
    TAILQ_INIT(&pool->free_seats);
    for (int i = 0; i < vm->options.seats; i++) {
        VmSeat *seat = &pool->seats[i];
        *seat = (VmSeat){.number = FIRST_SEAT + i, .is_pooled = true};
        TAILQ_INIT(&seat->ready);
        TAILQ_INSERT_TAIL(&pool->free_seats, seat, free);
    }
    if (!(pool->main = vm_worker(vm_current_thread(vm))))
        return false;
    pool->main->thread.gc.task = pool->main->own_task.view.number = pool->main->own_seat.number = 1;
    pool->main->own_task.view.id = GC_TASK_ID | 1;
    return true;
}

// A task that has been through a collection since it was set aside has only old roots. Those tasks
// come first in the list, so a young collection looks at none of them.
void vm_visit_pool(const VmRuntime *vm, GcMarker *marker)
{
    VmTask *task;
    TAILQ_FOREACH_REVERSE (task, &vm->pool->aside, VmQueue, aside) {
        if (gc_wants_only_young_roots(marker) && task->has_old_roots)
            break;
        task->has_old_roots |= gc_wants_only_young_roots(marker);
        gc_visit_pinned(marker, task->object);
        gc_visit_root(marker, &task->context.caught);
        vm_visit_roots(task->context.roots, marker);
        if (task->has_started)
            vm_visit_frames(task->context.position, task->context.frame, marker);
    }
}

void vm_visit_current_task(VmThread *thread, GcMarker *marker)
{
    if (vm_worker(thread)->current)
        gc_visit_pinned(marker, vm_worker(thread)->current->object);
}

static void *run_thread(void *data)
{
    VmWorker *worker = data;
    GcThread *thread = &worker->thread.gc;
    VmPool *pool = worker->thread.vm->pool;
    vm_attach_thread(worker);
    gc_leave_safe(thread);
    if (worker->service) {
        worker->service(thread);
    } else {
        vm_lock_pool(pool);
        vm_serve(worker);
        vm_unlock_pool(pool);
    }
    gc_enter_safe(thread);
    return NULL;
}

static VmWorker *start_thread(VmRuntime *vm, void (*service)(GcThread *thread))
{
    VmWorker *worker = vm_prepare_thread(vm);
    if (!worker)
        return NULL;
    worker->service = service;
    if (!service) {
        worker->is_pooled = true;
        worker->current = NULL;
        worker->group = NULL;
        worker->seat = NULL;
        worker->last_seat = &vm->pool->seats[vm->pool->workers_made++ % vm->options.seats];
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    int error = pthread_create(&worker->handle, &attributes, run_thread, worker);
    pthread_attr_destroy(&attributes);
    if (error) {
        vm_discard_thread(worker);
        return NULL;
    }
    worker->next_started = vm->pool->started;
    while (!atomic_compare_exchange_weak(&vm->pool->started, &worker->next_started, worker))
        continue;
    return worker;
}

bool vm_start_service(void *vm, void (*body)(GcThread *thread))
{
    return start_thread(vm, body) != NULL;
}

// Threads are made ahead of need, when a task is scheduled or keeps its worker. So waking a task
// can never fail. Under --tasks=migrate there is one for each seat, as in Julia.
bool vm_provide_workers(VmPool *pool)
{
    const VmOptions *options = &pool->vm->options;
    int wanted = options->migrates && pool->loose_tasks ? options->seats
                                                        : MIN(options->seats, pool->loose_tasks);
    for (; pool->loose_workers < wanted && !pool->is_closing; pool->loose_workers++) {
        VmWorker *worker = start_thread(pool->vm, NULL);
        if (!worker)
            return false;
        TAILQ_INSERT_TAIL(&pool->idle, worker, idle);
        worker->is_idle = true;
    }
    return true;
}

// Finds the new task's seat and group. As in Julia, a task that schedules a sticky one becomes
// sticky itself, so that the two never overlap. Returns false if there is no memory.
static bool place_task(VmPool *pool, VmWorker *worker, VmTask *task, int seat)
{
    VmTask *parent = worker->current;
    if (seat == 1) {
        task->seat = &pool->main->own_seat;
        task->group = &pool->main->own_group;
        return vm_provide_stack(pool->main);
    }
    if (seat) {
        task->seat = &pool->seats[seat - FIRST_SEAT];
    } else if (task->object->sticky) {
        if (!parent->group && (parent->group = calloc(1, sizeof(VmGroup))))
            parent->group->members = 1;
        task->seat = parent->seat = worker->seat;
        task->group = parent->group;
        if (parent->object)
            parent->object->sticky = true;
        return task->group != NULL;
    }
    return true;
}

bool vm_schedule(VmThread *thread, VmTaskObject *object, int seat)
{
    VmPool *pool = thread->vm->pool;
    VmTask *task = malloc(sizeof *task);
    if (!task)
        return vm_raise(thread, "OutOfMemoryError", NULL, 0);
    *task = (VmTask){.object = object, .context.saved_errno = vm_no_foreign_call, .is_aside = true};
    vm_lock_pool(pool);
    bool is_new = !object->owner,
         has_memory = is_new && place_task(pool, vm_worker(thread), task, seat);
    task->is_counted = has_memory && !vm_worker_of(task);
    pool->loose_tasks += task->is_counted;
    if (!has_memory || !vm_provide_workers(pool)) {
        pool->loose_tasks -= task->is_counted;
        vm_unlock_pool(pool);
        free(task);
        if (is_new && !has_memory)
            return vm_raise(thread, "OutOfMemoryError", NULL, 0);
        return vm_raise_message(thread, "ErrorException",
                                is_new ? "the system has no thread for another task"
                                       : "schedule: Task not runnable");
    }
    if (task->group)
        task->group->members++;
    task->serial = ++pool->task_count;
    task->view.number = (int)((task->serial - 2) % (INT32_MAX - 2)) + 2;
    object->owner = task->view.id = GC_TASK_ID | (uint32_t)task->view.number;
    object->seat = task->seat ? task->seat->number : 0;
    TAILQ_INSERT_TAIL(&pool->aside, task, aside);
    pool->aside_count++;
    vm_make_ready(pool, task);
    vm_unlock_pool(pool);
    return true;
}

void vm_forget_task(VmPool *pool, VmTask *task)
{
    pool->loose_tasks -= task->is_counted;
    if (task->group && --task->group->members == 0) {
        if (task->group->worker) {
            task->group->worker->group = NULL;
            pool->loose_workers++;
        }
        free(task->group);
    }
    free(task->view.observer_data);
    free(task->context.trace);
    free(task->context.slots);
    free(task);
}

// The runtime has halted, so every task has been woken. The caller is unsafe, and returns safe.
void vm_close_pool(VmThread *thread)
{
    VmPool *pool = thread->vm->pool;
    vm_lock_pool(pool);
    pool->is_closing = true;
    for (VmWorker *worker = pool->started; worker; worker = worker->next_started)
        if (worker->is_pooled)
            vm_ring(worker);
    vm_unlock_pool(pool);
    gc_enter_safe(&thread->gc);
    for (VmWorker *joined = NULL, *newest; (newest = pool->started) != joined; joined = newest)
        for (VmWorker *worker = newest; worker != joined; worker = worker->next_started)
            pthread_join(worker->handle, NULL);
    vm_lock_pool(pool);
    for (VmTask *task; (task = TAILQ_FIRST(&pool->aside));) {
        TAILQ_REMOVE(&pool->aside, task, aside);
        pool->aside_count--;
        if (task->serial)
            vm_forget_task(pool, task);
    }
    vm_unlock_pool(pool);
}

void vm_free_pool(VmRuntime *vm)
{
    if (vm->pool)
        free(vm->pool->buckets);
    free(vm->pool);
}
