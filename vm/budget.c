#include "vm/budget.h"

#include "gc/heap.h"

#include <sys/mman.h>

enum { RESERVE_BYTES = 32 << 20 };

_Thread_local VmBudget *vm_locked_budget;

// It is never touched, so it costs address space alone.
void vm_take_reserve(VmBudget *budget)
{
    if (budget->reserve)
        return;
    void *memory =
        mmap(NULL, RESERVE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    budget->reserve = memory == MAP_FAILED ? NULL : memory;
}

void vm_free_reserve(VmBudget *budget)
{
    if (budget->reserve)
        munmap(budget->reserve, RESERVE_BYTES);
    budget->reserve = NULL;
}

void vm_draw_on_reserve(void)
{
    VmBudget *budget = vm_locked_budget;
    if (!budget || !budget->reserve)
        gc_out_of_memory("the program's code");
    vm_free_reserve(budget);
    budget->is_out_of_memory = true;
    budget->excess = "there is no memory left for the program's code";
}
