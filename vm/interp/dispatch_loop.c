// The loop that joins the steps. Each opcode has a label, and each step ends in a jump to the next.
// Each instruction needs an indirect jump of its own, for the processor to predict. GCC would merge
// them, and would spend registers on values that it hoists out of all handlers.
#if !defined(__clang__)
#pragma GCC optimize("no-gcse", "no-crossjumping", "no-tree-vectorize", "no-tree-tail-merge")
#endif

#include "vm/interp/steps_control.h"
#include "vm/interp/steps_data.h"
#include "vm/interp/steps_foreign.h"

// The build may name pairs, each of which is one more step: see vm/optimize/pairs.h.
#ifndef VM_PAIRS
#define VM_PAIRS(X)
#endif
// scripts/choose_pairs.py defines this, in order to count the pairs that run.
#ifndef VM_COUNT_STEP
#define VM_COUNT_STEP(opcode, instruction)
#endif

// Another thread may patch a handler. The processor loads it whole, but a sanitizer has to be told.
#ifdef STILLPOINT_SANITIZED
#define HANDLER __atomic_load_n(&machine.pc->handler, __ATOMIC_RELAXED)
#else
#define HANDLER machine.pc->handler
#endif

// The pairs are numbered after the opcodes.
#define PAIR_NUMBER(first, link, second) VM_##first##_##link##_##second,
enum { LAST_OPCODE = VM_OPCODE_COUNT - 1, VM_PAIRS(PAIR_NUMBER) HANDLER_COUNT };

#define PAIR_STEP(first, link, second)     \
    STEP(first##_##link##_##second)        \
    {                                      \
        Outcome outcome = step_##first(m); \
        if (outcome != GOES_ON)            \
            return outcome;                \
        m->pc++;                           \
        m->linked = VM_LINK_##link;        \
        return step_##second(m);           \
    }
VM_PAIRS(PAIR_STEP)

// clang-format off
#define DO(name, how)                     \
    machine.polling = VM_##how;           \
    machine.linked = VM_LINK_THEN;        \
    VM_COUNT_STEP(VM_##name, machine.pc)  \
    outcome = step_##name(&machine);      \
    if (outcome == JUMPS) goto *HANDLER;  \
    if (outcome != GOES_ON) goto stop;    \
    machine.pc++;                         \
    goto *HANDLER;
#define ALONE(name) name: DO(name, TESTS)
#define PAIR(first, link, second) ALONE(first##_##link##_##second)
#define LABEL(name) &&name,
#define PAIR_LABEL(first, link, second) LABEL(first##_##link##_##second)

// An instruction that polls has a label for each other VmPolling too. So has a pair that ends in
// one, unless it calls out. The labels of all other pairs are empty.
#define EACH_POLL(X) VM_JUMPS(X##_JUMP) X(POLL) X(CALL) X(CALL_DYNAMIC)
#define VARIANT(name, last, how) \
    name##_##how: if (!VM_POLLS(VM_##last)) __builtin_unreachable(); else { DO(name, how) }
#define ENTRY(name, last, how) \
    [VM_##how * HANDLER_COUNT + VM_##name] = VM_POLLS(VM_##last) ? &&name##_##how : NULL,
#define FOR_POLL(X, name) X(name, name, LOADS) X(name, name, SKIPS) X(name, name, CALLS_OUT)
#define FOR_PAIR(X, pair, last) X(pair, last, LOADS) X(pair, last, SKIPS)
#define VARIANTS(name) FOR_POLL(VARIANT, name)
#define VARIANTS_JUMP(name, ...) VARIANTS(POLL_##name)
#define PAIR_VARIANTS(first, link, second) FOR_PAIR(VARIANT, first##_##link##_##second, second)
#define ENTRIES(name) FOR_POLL(ENTRY, name)
#define ENTRIES_JUMP(name, ...) ENTRIES(POLL_##name)
#define PAIR_ENTRIES(first, link, second) FOR_PAIR(ENTRY, first##_##link##_##second, second)
// clang-format on

// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity)
bool vm_run(VmThread *thread, const VmCode *code, VmSlot *frame)
{
#define VM_OPCODE LABEL
    static const void *const labels[(VM_CALLS_OUT + 1) * HANDLER_COUNT] = {
        VM_EACH_OPCODE VM_PAIRS(PAIR_LABEL) EACH_POLL(ENTRIES) VM_PAIRS(PAIR_ENTRIES)};
#undef VM_OPCODE
    // To the callee, C looks like a call with no site, which is followed by RETURN_TO_C.
    static const VmInstruction boundary[] = {{.handler = &&CALL}, {.handler = &&RETURN_TO_C}};
    Machine machine = {thread, NULL, frame};
    Outcome outcome = FAILS;
    if (UNLIKELY(!code)) {
        if (thread)
            goto stop;
        frame->p = (void *)labels;
        return true;
    }
    if (UNLIKELY(vm_c_stack_is_low(thread)))
        return vm_raise(thread, "StackOverflowError", NULL, 0);
    frame[-3].p = (void *)vm_position(thread);
    frame[-2].p = thread->frame;
    frame[-1].p = (void *)boundary;
    outcome = enter(&machine, code->start);
    if (outcome == JUMPS)
        goto *HANDLER;
stop:
    if (outcome == LEAVES)
        return true;
    if (!(machine.pc = vm_unwind(thread)))
        return false;
    machine.frame = thread->frame;
    goto *HANDLER;

#define VM_OPCODE ALONE
    VM_EACH_OPCODE
    VM_PAIRS(PAIR)
    EACH_POLL(VARIANTS)
    VM_PAIRS(PAIR_VARIANTS)
}

const void *vm_handler(int number, VmPolling polling)
{
    VmSlot labels;
    vm_run(NULL, NULL, &labels);
    return ((const void **)labels.p)[polling * HANDLER_COUNT + number];
}

int vm_pair_of(int first, VmLink link, VmOpcode second)
{
#define KEY(first, link, second) \
    (((first)*VM_LINK_COUNT + (int)(link)) * VM_OPCODE_COUNT + (int)(second))
#define CASE(first, link, second)                      \
    case KEY(VM_##first, VM_LINK_##link, VM_##second): \
        return VM_##first##_##link##_##second;
    switch (KEY(first, link, second)) {
        VM_PAIRS(CASE)
    default:
        return 0;
    }
}

VmOpcode vm_opcode_of(const VmInstruction *instruction)
{
#define FIRST(first, link, second) VM_##first,
    static const int firsts[] = {VM_PAIRS(FIRST) 0};
    int number = 0;
    while (vm_handler(number, VM_TESTS) != instruction->handler)
        number++;
    for (number %= HANDLER_COUNT; number >= VM_OPCODE_COUNT;)
        number = firsts[number - VM_OPCODE_COUNT];
    return (VmOpcode)number;
}
