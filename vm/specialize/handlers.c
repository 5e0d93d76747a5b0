// Gives each instruction of new code its handler, and each poll the form that the policies ask for.
//
// The instructions are the same under every policy, and only their handlers differ. So a comparison
// of two policies measures the polls, and nothing else.
#include "vm/specialize/builder.h"

#include <sys/param.h>

static bool is_left_out(const VmOptions *options, const IrInstruction *origin)
{
    if (origin->opcode == VM_CALL || origin->opcode == VM_CALL_DYNAMIC)
        return options->polls > VM_POLL_CALLS;
    return options->polls > VM_POLL_LOOPS && !(origin->opcode == VM_POLL && origin->k.i);
}

static VmPolling polling_of(const VmOptions *options, const IrInstruction *origin)
{
    static const VmPolling by_way[] = {
        [GC_STOP_POLL] = VM_TESTS, [GC_STOP_TRAP] = VM_LOADS, [GC_STOP_PATCH] = VM_SKIPS};
    if (!VM_POLLS(origin->opcode))
        return VM_TESTS;
    if (is_left_out(options, origin))
        return VM_SKIPS;
    return options->counts_polls ? VM_CALLS_OUT : by_way[options->gc.stop];
}

bool ir_has_special_polls(const VmOptions *options)
{
    return polling_of(options, &(IrInstruction){VM_POLL}) != VM_TESTS;
}

// Makes the handler of `at`, which runs a quiet poll, part of that poll's patch. A patch starts
// armed.
static void add_swap(GcPatch *poll, VmInstruction *at, const void *armed)
{
    poll->swaps[poll->swap_count].word = &at->handler;
    poll->swaps[poll->swap_count].quiet = at->handler;
    poll->swaps[poll->swap_count++].armed = at->handler = armed;
}

// Gives the pair that runs the step `first` and then `next`, or 0. No pair goes on after a poll.
static int longer_pair(const VmOptions *options, int first, const VmInstruction *next,
                       const IrInstruction *origin)
{
    if (VM_POLLS(origin[-1].opcode) || polling_of(options, origin) == VM_CALLS_OUT)
        return 0;
    int linked = vm_pair_of(first, vm_link_of(next), origin->opcode);
    return linked ? linked : vm_pair_of(first, VM_LINK_THEN, origin->opcode);
}

// Each instruction gets the longest pair that starts with it.
void ir_set_handlers(VmRuntime *vm, VmInstruction *code, const IrInstruction *origins, int count)
{
    const VmOptions *options = &vm->options;
    for (int i = count - 1; i >= 0; i--) {
        int number = origins[i].opcode, last = i;
        for (int pair; vm->optimizer && last + 1 < MIN(count, i + GC_MOST_SWAPS); last++) {
            if (!(pair = longer_pair(options, number, &code[last + 1], &origins[last + 1])))
                break;
            number = pair;
        }
        VmPolling polling = polling_of(options, &origins[last]);
        code[i].handler = vm_handler(number, polling);
        if (polling != VM_SKIPS)
            continue;
        VmSite *site = (VmSite *)code[last].site;
        if (last == i) {
            site->poll = ARENA_NEW(&vm->arena, GcPatch, 1);
            site->poll->is_left_out = is_left_out(options, &origins[i]);
        }
        // Arming a poll also parts it from the pairs that end in it.
        add_swap(site->poll, &code[i],
                 vm_handler(origins[i].opcode, last == i ? VM_CALLS_OUT : VM_TESTS));
    }
}
