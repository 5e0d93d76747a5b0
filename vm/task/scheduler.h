// What the files of the scheduler share.
//
// A task is a stack of frames. A worker is an OS thread, which runs one task at a time. To run, a
// task also needs a seat. A seat is what Julia calls a thread: `threadid()` gives its number, and
// -t says how many the pool has. The main thread, and each thread that C made, has one of its own.
//
//                    a seat and a worker are free
//          READY  -------------------------------->  RUNNING
//            ^                                          |
//            +-------------  WAITING  <-----------------+
//              it is woken               it gives up both
//
// Two things can tie a task down. A sticky task always takes the same seat, so it never overlaps
// with the others there. A task whose thread C could recognise always takes the same worker.
//
// One mutex guards all of this. Its holder reaches no safepoint, so a collection sees every task
// either on a thread or set aside.
#pragma once

#include "vm/task/task.h"

#include <pthread.h>
#include <sys/queue.h>

typedef struct VmTask VmTask;
typedef struct VmWorker VmWorker;
typedef struct VmStack VmStack;
typedef TAILQ_HEAD(VmQueue, VmTask) VmQueue;

typedef struct VmSeat {
    int number; // 1 for the main thread's, from 2 in the pool, and 0 until a C thread asks.
    bool is_pooled;
    _Atomic uint32_t holder; // The id of the thread that runs a task in it, or 0.
    VmQueue ready;           // Its sticky tasks.
    TAILQ_ENTRY(VmSeat) free;
} VmSeat;

// A task, and the sticky tasks that it has scheduled. Once C could tell, they share one worker.
typedef struct VmGroup {
    VmWorker *worker;
    _Atomic int members;
} VmGroup;

// What a task takes with it when it leaves its thread.
typedef struct VmContext {
    const VmInstruction *position;
    VmSlot *frame;
    const GcPlace *finalizer;
    VmRoots *roots;
    void *caught;
    int64_t saved_errno;
    int finalizers_deferred, finalizer_holds, trace_length;
    bool owes_finalizers, disabled_collections;
    const VmPlace **trace; // From malloc, or NULL.
    VmSlot *slots;         // A copy of its frames, from malloc; or NULL if they are on `stack`.
    VmStack *stack;
} VmContext;

struct VmTask {
    GcTask view; // For observers.
    VmTaskObject *object;
    uint64_t serial; // Counts the tasks that were scheduled. It is 0 for a thread's own task.
    enum { VM_READY, VM_RUNNING, VM_WAITING } state;
    VmSeat *seat;   // If it is sticky.
    VmGroup *group; // NULL while it is tied to nothing.
    bool has_started, is_interrupted;
    bool is_counted; // Among the pool's `loose_tasks`.
    bool is_aside, has_old_roots;
    VmWorker *sleeper; // The worker that sleeps with this task still on it, or NULL.
    VmContext context;

    TAILQ_ENTRY(VmTask) queue; // Among the ready, or among those that wait for a word.
    TAILQ_ENTRY(VmTask) aside;
    int64_t deadline_ns;
    VmTask *later[2]; // In a heap of sleeping tasks.
};

enum { VM_QUIET, VM_ASLEEP, VM_RUNG }; // A worker's bell.

struct VmWorker {
    VmThread thread;
    VmAttachment *attachment;
    bool is_pooled;
    _Atomic bool is_gone; // Its OS thread has exited.
    VmWorker *next_attached, *next_started;
    pthread_t handle;                  // If the pool made the thread.
    void (*service)(GcThread *thread); // What it runs in place of tasks, or NULL.

    VmTask *current, *next; // The task that is on it, and the one that it has been given.
    VmSeat *seat, *last_seat;
    VmGroup *group;        // The one that it serves alone, or NULL.
    VmTask *sleepers;      // Those of that group.
    _Atomic uint32_t bell; // The worker sleeps on this word.
    bool is_idle;
    TAILQ_ENTRY(VmWorker) idle;
    VmStack *stack, *first_stack, *spare_stacks; // NULL until a second stack is needed.
    int busy_stacks;                             // Those that hold a waiting task.

    // A thread outside the pool is one task, in a seat and a group of its own.
    VmTask own_task;
    VmSeat own_seat;
    VmGroup own_group;
};

typedef struct VmPool {
    GcMutex mutex;
    VmRuntime *vm;
    GcWorld *world;
    VmWorker *main, *workers; // The second is a list of all that are attached.
    VmQueue ready;            // The tasks that can take any seat of the pool.
    VmQueue aside;            // All that are on no thread, in the order in which they came.
    int aside_count;
    VmTask *sleepers;
    VmQueue *buckets; // The waiting tasks, by the address of their word.
    size_t bucket_count, waiting_count;
    TAILQ_HEAD(VmWorkers, VmWorker) idle; // The longest idle comes first, and keeps the time.
    TAILQ_HEAD(, VmSeat) free_seats;
    // There is always a worker for each loose task that could run: one that belongs to no group.
    int loose_tasks, loose_workers, workers_made;
    uint64_t task_count, wait_count, overtake_count;
    _Atomic(VmWorker *) started; // A list of the threads that the pool made, and will join.
    _Atomic(void *) run_task;    // The library's `_run_task`.
    _Atomic int foreign_count;
    bool is_closing;
    _Atomic uint32_t *bell_to_wake; // When the mutex is released.
    VmSeat seats[];
} VmPool;

static inline VmWorker *vm_worker(const VmThread *thread)
{
    return (VmWorker *)thread;
}

static inline VmWorker *vm_worker_of(const VmTask *task)
{
    return task->group ? task->group->worker : NULL;
}

static inline void vm_lock_pool(VmPool *pool)
{
    gc_mutex_lock(pool->world, &pool->mutex);
}

// thread.c. Any thread may prepare a record, which is all that can fail. The new thread attaches
// it.
VmWorker *vm_prepare_thread(VmRuntime *vm);
void vm_discard_thread(VmWorker *worker); // One that was never attached.
void vm_attach_thread(VmWorker *worker);
VmSlot *vm_map_slots(const VmRuntime *vm, VmSlot **limit);
void vm_unmap_slots(VmSlot *slots);

// interrupt.c. Ends the task's wait with that error. Returns false if the task is not waiting.
bool vm_send_error(VmThread *thread, VmTaskObject *object, void *error);

// All the rest needs the pool's mutex.

// pool.c
bool vm_provide_workers(VmPool *pool); // Makes as many as the loose tasks could use.
void vm_forget_task(VmPool *pool, VmTask *task);

// seats.c
void vm_unlock_pool(VmPool *pool);
void vm_ring(VmWorker *worker); // It wakes once the mutex is free.
void vm_make_ready(VmPool *pool, VmTask *task);
void vm_hurry(VmPool *pool, VmTaskObject *awaited); // Has it run next, if it is queued.
// Gives the worker's seat up, and sleeps until the worker has a next task. Gives NULL for a worker
// that is to exit. The mutex is released meanwhile.
VmTask *vm_await_task(VmWorker *worker);

// waiting.c
void vm_add_waiter(VmPool *pool, VmTask *task);
void vm_wake_sleepers(VmPool *pool, VmTask **sleepers, int64_t until_ns);
void vm_wake_early(VmPool *pool, VmTask *task);

// switch.c
void vm_serve(VmWorker *worker);         // Runs tasks until the worker is to exit.
void vm_tell_of_yield(VmThread *thread); // This one needs no mutex.

// stacks.c
bool vm_provide_stack(VmWorker *worker); // Makes sure that it has a spare one.
// Goes on in `stack`, or with NULL in a spare one, which runs `vm_serve`. The stack that is left
// becomes a spare, unless a task waits on it.
void vm_switch_stacks(VmWorker *worker, VmStack *stack, bool holds_task);
void vm_free_stacks(VmWorker *worker);
