// Further stacks for a thread, on which its other tasks run while one waits in place.
//
// A thread has them only if that has happened: when the main task waits for a sticky task, say, or
// when one of two sticky tasks waits inside a callback.
#include "vm/task/scheduler.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

// The sanitizers must be told when a thread changes stacks.
#if HAS_ADDRESS_SANITIZER
#include <sanitizer/common_interface_defs.h>
#elif HAS_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

enum { C_STACK_BYTES = 8 << 20, GUARD_BYTES = 64 << 10, MARGIN_BYTES = 1 << 20 };

// A C stack, and the slots for the frames that run on it.
struct VmStack {
    ucontext_t registers;
    VmSlot *slots, *slot_limit;
    char *c_limit;
    bool is_measured;
    char *memory; // NULL for the stack that the thread began with.
    VmStack *next_spare, *next_of_worker, *came_from;
    const void *bottom; // These two and `fiber` are for the sanitizers.
    size_t size;
    void *fiber;
};

static _Thread_local VmWorker *switching;

static void announce_arrival(VmStack *stack)
{
#if HAS_ADDRESS_SANITIZER
    __sanitizer_finish_switch_fiber(stack->fiber, &stack->came_from->bottom,
                                    &stack->came_from->size);
#else
    (void)stack;
#endif
}

// A thread must exit on the stack that it began with, which by then is a spare too.
static void serve_on_new_stack(void)
{
    VmWorker *worker = switching;
    announce_arrival(worker->stack);
    vm_serve(worker);
    vm_switch_stacks(worker, worker->first_stack, true);
}

static bool prepare_stack(const VmRuntime *vm, VmStack *stack)
{
    stack->memory = mmap(NULL, C_STACK_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack->memory == MAP_FAILED)
        return false;
    if (mprotect(stack->memory, GUARD_BYTES, PROT_NONE) ||
        !(stack->slots = vm_map_slots(vm, &stack->slot_limit))) {
        munmap(stack->memory, C_STACK_BYTES);
        return false;
    }
    stack->c_limit = stack->memory + MARGIN_BYTES;
    stack->is_measured = true;
    stack->bottom = stack->memory;
    stack->size = C_STACK_BYTES;
    getcontext(&stack->registers);
    stack->registers.uc_stack = (stack_t){.ss_sp = stack->memory, .ss_size = C_STACK_BYTES};
    makecontext(&stack->registers, serve_on_new_stack, 0);
#if HAS_THREAD_SANITIZER
    stack->fiber = __tsan_create_fiber(0);
#endif
    return true;
}

// A worker's stacks form a list, from `first_stack` through `next_of_worker`.
bool vm_provide_stack(VmWorker *worker)
{
    if (worker->spare_stacks)
        return true;
    if (!worker->stack)
        worker->stack = worker->first_stack = calloc(1, sizeof(VmStack));
    VmStack *stack = worker->stack ? calloc(1, sizeof *stack) : NULL;
    if (!stack || !prepare_stack(worker->thread.vm, stack)) {
        free(stack);
        return false;
    }
    stack->next_of_worker = worker->first_stack->next_of_worker;
    worker->first_stack->next_of_worker = worker->spare_stacks = stack;
    return true;
}

// This is `swapcontext`, except that the signal mask stays the thread's.
static void jump(VmStack *from, VmStack *to)
{
    volatile bool has_left = false;
    to->came_from = from;
    getcontext(&from->registers);
    if (has_left) {
        announce_arrival(from);
        return;
    }
    has_left = true;
    to->registers.uc_sigmask = from->registers.uc_sigmask;
#if HAS_ADDRESS_SANITIZER
    __sanitizer_start_switch_fiber(&from->fiber, to->bottom, to->size);
#elif HAS_THREAD_SANITIZER
    from->fiber = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->fiber, 0);
#endif
    setcontext(&to->registers);
}

void vm_switch_stacks(VmWorker *worker, VmStack *stack, bool holds_task)
{
    VmThread *thread = &worker->thread;
    VmStack *from = worker->stack, *to = stack ? stack : worker->spare_stacks;
    if (!stack)
        worker->spare_stacks = to->next_spare;
    if (!holds_task) {
        from->next_spare = worker->spare_stacks;
        worker->spare_stacks = from;
    }
    from->slots = thread->stack;
    from->slot_limit = thread->stack_limit;
    from->c_limit = thread->c_stack_limit;
    from->is_measured = thread->c_stack_is_measured;
    thread->stack_limit = to->slot_limit;
    thread->c_stack_limit = to->c_limit;
    thread->c_stack_is_measured = to->is_measured;
    vm_publish(thread, &vm_outermost, thread->stack = to->slots);
    worker->stack = to;
    switching = worker;
    jump(from, to);
}

// The slots of the stack in use are the thread's, and are unmapped with it.
void vm_free_stacks(VmWorker *worker)
{
    for (VmStack *stack; (stack = worker->first_stack); free(stack)) {
        worker->first_stack = stack->next_of_worker;
        if (stack->slots && stack->slots != worker->thread.stack)
            vm_unmap_slots(stack->slots);
        if (stack->memory) {
            SANITIZER_UNPOISON(stack->memory, C_STACK_BYTES);
            munmap(stack->memory, C_STACK_BYTES);
#if HAS_THREAD_SANITIZER
            __tsan_destroy_fiber(stack->fiber);
#endif
        }
    }
}
