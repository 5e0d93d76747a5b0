// Which registers will still be read. This gives the collector exact roots that die at last use.
#include "vm/specialize/ir.h"

#include <string.h>

static void add_all(const Ir *ir, uint64_t *set, const IrBlock *block)
{
    for (int i = 0; block && i < ir_set_words(ir); i++)
        set[i] |= block->live_in[i];
}

IrRegister ir_set_next(const Ir *ir, const uint64_t *set, IrRegister reg)
{
    reg++;
    uint64_t mask = ~UINT64_C(0) << (reg % 64);
    for (int word = reg / 64; word < ir_set_words(ir); word++, mask = ~UINT64_C(0))
        if (set[word] & mask)
            return word * 64 + __builtin_ctzll(set[word] & mask);
    return 0;
}

// What a handler reads is live in all of the block that it guards.
void ir_live_out(const Ir *ir, const IrBlock *block, uint64_t *live)
{
    memset(live, 0, sizeof *live * ir_set_words(ir));
    add_all(ir, live, block->successors[0]);
    add_all(ir, live, block->successors[1]);
    add_all(ir, live, block->handler);
}

void ir_step_back(const Ir *ir, const IrBlock *block, IrInstruction *instruction, uint64_t *live)
{
    IR_EACH_RESULT (written, instruction)
        if (*written > 0 && !(block->handler && ir_set_has(block->handler->live_in, *written)))
            live[*written / 64] &= ~(UINT64_C(1) << (*written % 64));
    IR_EACH_USE (use, instruction)
        if (*use > 0 && !ir_is_constant(ir, *use))
            live[*use / 64] |= UINT64_C(1) << (*use % 64);
}

static bool is_dead(const IrInstruction *instruction, const uint64_t *live)
{
    return instruction->is_removable && instruction->result >= 0 &&
           !ir_set_has(live, instruction->result);
}

// Dead instructions read nothing, so that a whole chain or cycle of them goes at once.
static bool update(const Ir *ir, IrBlock *block, uint64_t *live)
{
    ir_live_out(ir, block, live);
    for (int i = block->code.count - 1; i >= 0; i--)
        if (!is_dead(&block->code.items[i], live))
            ir_step_back(ir, block, &block->code.items[i], live);
    size_t size = sizeof *live * ir_set_words(ir);
    bool changed = memcmp(block->live_in, live, size) != 0;
    memcpy(block->live_in, live, size);
    return changed;
}

static void sweep(const Ir *ir, IrBlock *block, uint64_t *live)
{
    int first_kept = block->code.count;
    ir_live_out(ir, block, live);
    for (int i = block->code.count - 1; i >= 0; i--)
        if (!is_dead(&block->code.items[i], live)) {
            ir_step_back(ir, block, &block->code.items[i], live);
            block->code.items[--first_kept] = block->code.items[i];
        }
    block->code.items += first_kept;
    block->code.count -= first_kept;
    block->code.capacity -= first_kept;
}

static void give_number(Ir *ir, const IrRegisterInfo *old, IrRegister *numbers, IrRegister *reg)
{
    if (*reg <= 0)
        return;
    if (!numbers[*reg]) {
        numbers[*reg] = ir->registers.count;
        VM_PUSH(ir->arena, ir->registers, old[*reg]);
    }
    *reg = numbers[*reg];
}

// Most registers belonged to code that was folded or dropped. Without them the sets are small.
static void renumber(Ir *ir)
{
    IrRegisterInfo *old = ir->registers.items;
    IrRegister *numbers = VM_NEW(ir->arena, IrRegister, ir->registers.count);
    ir->registers.items = vm_arena_copy(ir->arena, old, sizeof *old * (ir->parameter_count + 1));
    ir->registers.count = ir->registers.capacity = ir->parameter_count + 1;
    for (IrRegister reg = 1; reg <= ir->parameter_count; reg++)
        numbers[reg] = reg;
    for (int i = 0; i < ir->blocks.count; i++)
        for (int j = 0; j < ir->blocks.items[i]->code.count; j++) {
            IrInstruction *instruction = &ir->blocks.items[i]->code.items[j];
            IR_EACH_USE (use, instruction)
                give_number(ir, old, numbers, use);
            IR_EACH_RESULT (written, instruction)
                give_number(ir, old, numbers, written);
        }
}

void ir_remove_dead_code(Ir *ir)
{
    if (ir->registers.count >= 64)
        renumber(ir);
    int words = ir_set_words(ir);
    uint64_t *live = VM_NEW(ir->arena, uint64_t, (size_t)words * (ir->blocks.count + 1));
    for (int i = 0; i < ir->blocks.count; i++)
        ir->blocks.items[i]->live_in = live + (size_t)words * (i + 1);
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = ir->blocks.count - 1; i >= 0; i--)
            changed |= update(ir, ir->blocks.items[i], live);
    }
    for (int i = 0; i < ir->blocks.count; i++)
        sweep(ir, ir->blocks.items[i], live);
}
