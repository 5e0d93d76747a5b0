// Attaches OS threads to a runtime, and releases them.
//
// The main thread, the pool's threads and threads that C made all come in the same way, and all are
// released when they exit or the runtime closes.
#include "vm/task/scheduler.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    // Measuring the first thread's stack reads /proc, which start-up has no time for.
    UNMEASURED_MAIN_STACK = 256 << 10,
    STACK_BYTES = (VM_STACK_SLOTS + 4 * VM_LARGEST_FRAME) * sizeof(VmSlot),
};

_Thread_local VmAttachment *vm_attachments;
static pthread_key_t exit_key;
static bool has_exit_key;

static void let_go(VmAttachment *attachment)
{
    if (atomic_fetch_sub(&attachment->owners, 1) == 1)
        free(attachment);
}

// The thread is the caller, or it is safe and will not come back. If it exits while its runtime
// closes, only one of the two gets past the exchange.
static void release(VmAttachment *attachment)
{
    if (!atomic_exchange(&attachment->vm, NULL))
        return;
    VmWorker *worker = vm_worker(attachment->thread);
    gc_detach(&worker->thread.gc);
    worker->is_gone = true;
}

static void free_thread(VmWorker *worker)
{
    VmThread *thread = &worker->thread;
    if (thread->vm->options.released)
        thread->vm->options.released(thread->vm->options.data, thread);
    let_go(worker->attachment);
    vm_free_stacks(worker);
    vm_unmap_slots(thread->stack);
    free(worker);
}

static void forget_released_attachments(void)
{
    for (VmAttachment **link = &vm_attachments; *link;) {
        VmAttachment *attachment = *link;
        if (!attachment->vm) {
            *link = attachment->next;
            let_go(attachment);
        } else {
            link = &attachment->next;
        }
    }
}

static void release_at_exit(void *unused)
{
    (void)unused;
    for (VmAttachment *attachment = vm_attachments; attachment; attachment = attachment->next)
        release(attachment);
    forget_released_attachments();
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, release_at_exit) == 0;
}

// Records of threads that have gone are freed here, where the list's lock can be had. One stays if
// the thread has left sticky tasks behind, if the pool has yet to join it, or if it is the main
// thread, which tasks may yet be sent to.
static void enlist(VmWorker *worker)
{
    VmPool *pool = worker->thread.vm->pool;
    vm_lock_pool(pool);
    for (VmWorker **link = &pool->workers; *link;) {
        VmWorker *other = *link;
        if (other->is_gone && other->own_group.members == 1 && other != pool->main &&
            !other->is_pooled && !other->service) {
            *link = other->next_attached;
            free_thread(other);
        } else {
            link = &other->next_attached;
        }
    }
    worker->next_attached = pool->workers;
    pool->workers = worker;
    if (pool->vm->halt != VM_OK)
        gc_raise_poll(&worker->thread.gc, VM_POLL_HALT);
    vm_unlock_pool(pool);
}

VmSlot *vm_map_slots(const VmRuntime *vm, VmSlot **limit)
{
    VmSlot *slots = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (slots == MAP_FAILED)
        return NULL;
    // Under stress each call walks all frames, so endless recursion would take for ever to
    // overflow.
    *limit = slots + VM_STACK_SLOTS / (vm->options.gc.stress ? 64 : 1);
    return slots;
}

void vm_unmap_slots(VmSlot *slots)
{
    munmap(slots, STACK_BYTES);
}

VmWorker *vm_prepare_thread(VmRuntime *vm)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    VmWorker *worker = has_exit_key ? calloc(1, sizeof *worker) : NULL;
    if (!worker)
        return NULL;
    VmThread *thread = &worker->thread;
    worker->attachment = calloc(1, sizeof(VmAttachment));
    if (!worker->attachment || !(thread->stack = vm_map_slots(vm, &thread->stack_limit))) {
        free(worker->attachment);
        free(worker);
        return NULL;
    }
    thread->vm = vm;
    thread->gc.world = vm->pool->world;
    vm_publish(thread, &vm_outermost, thread->stack);
    worker->own_group = (VmGroup){worker, 1};
    worker->own_task = (VmTask){.state = VM_RUNNING,
                                .seat = &worker->own_seat,
                                .group = &worker->own_group,
                                .has_started = true};
    worker->own_seat.holder = UINT32_MAX;
    TAILQ_INIT(&worker->own_seat.ready);
    worker->current = &worker->own_task;
    worker->seat = &worker->own_seat;
    worker->group = &worker->own_group;
    return worker;
}

void vm_discard_thread(VmWorker *worker)
{
    vm_unmap_slots(worker->thread.stack);
    free(worker->attachment);
    free(worker);
}

void vm_attach_thread(VmWorker *worker)
{
    VmThread *thread = &worker->thread;
    VmRuntime *vm = thread->vm;
    VmAttachment *attachment = worker->attachment;
    thread->c_errno = &errno;
    thread->c_stack_limit =
        (char *)__builtin_frame_address(0) - (gettid() == getpid() ? UNMEASURED_MAIN_STACK : 0);
    *attachment = (VmAttachment){vm, thread, 2, vm_attachments};
    vm_attachments = attachment;
    // Should this fail, the thread is released when the runtime closes.
    pthread_setspecific(exit_key, attachment);
    gc_attach(vm->heap, &thread->gc);
    worker->own_seat.holder = worker->own_task.view.id = thread->gc.id;
    enlist(worker);
}

VmThread *vm_current_thread(VmRuntime *vm)
{
    for (VmAttachment *attachment = vm_attachments; attachment; attachment = attachment->next)
        if (attachment->vm == vm)
            return attachment->thread;
    forget_released_attachments();
    VmWorker *worker = vm_prepare_thread(vm);
    if (!worker)
        return NULL;
    vm_attach_thread(worker);
    return &worker->thread;
}

bool vm_is_pooled(const VmThread *thread)
{
    return vm_worker(thread)->is_pooled;
}

void vm_release_threads(VmRuntime *vm)
{
    for (VmWorker *worker; (worker = vm->pool->workers); free_thread(worker)) {
        release(worker->attachment);
        while (!worker->is_gone)
            sched_yield();
        vm->pool->workers = worker->next_attached;
    }
    forget_released_attachments();
}
