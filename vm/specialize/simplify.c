// Simplifies the flow of control.
//
// Inlining leaves blocks that set a flag or a union's tag and then jump to a test of it. Copying a
// short test into the blocks that jump to it lets most of them go straight to where it would send
// them. The same copy moves the test of a `while` loop to its end.
#include "vm/specialize/ir.h"

#include <string.h>

enum { LONGEST_COPIED_BLOCK = 6, MOST_COPIES = 4, FARTHEST_LOOK_BACK = 48 };

IrRegister ir_new_register(Ir *ir, VmScalar scalar)
{
    VM_PUSH(ir->arena, ir->registers, (IrRegisterInfo){.scalar = scalar});
    return ir->registers.count - 1;
}

IrRegister ir_new_constant(Ir *ir, VmScalar scalar, VmSlot value)
{
    VM_PUSH(ir->arena, ir->registers, (IrRegisterInfo){scalar, true, value});
    return ir->registers.count - 1;
}

static IrBlock *successor(const IrBlock *block, int index)
{
    return index < 2 ? block->successors[index] : block->handler;
}

static bool is_cold(const IrBlock *block)
{
    VmOpcode last = ir_terminator(block)->opcode;
    return block->is_cold || last == VM_THROW || last == VM_UNREACHABLE;
}

// Keeps the reachable blocks, in reverse postorder, with those that are seldom run last.
static void order_blocks(Ir *ir)
{
    int count = ir->blocks.count, depth = 0, finished = 0;
    IrBlock **stack = VM_NEW(ir->arena, IrBlock *, 2 * count), **postorder = stack + count;
    for (int i = 0; i < count; i++) {
        ir->blocks.items[i]->index = 3; // How many successors are left to visit.
        ir->blocks.items[i]->predecessors = 0;
    }
    stack[depth++] = ir->entry;
    ir->entry->predecessors = 1;
    while (depth) {
        IrBlock *block = stack[depth - 1];
        if (block->index == 0) {
            postorder[finished++] = stack[--depth];
            continue;
        }
        IrBlock *next = successor(block, --block->index);
        if (next && next->predecessors++ == 0)
            stack[depth++] = next;
    }
    ir->blocks.count = 0;
    for (int cold = 0; cold < 2; cold++)
        for (int i = finished - 1; i >= 0; i--)
            if ((postorder[i] != ir->entry && is_cold(postorder[i])) == cold) {
                postorder[i]->index = ir->blocks.count;
                ir->blocks.items[ir->blocks.count++] = postorder[i];
            }
}

static bool writes(IrInstruction *instruction, IrRegister reg)
{
    IR_EACH_RESULT (written, instruction)
        if (*written == reg)
            return true;
    return false;
}

// The last instruction before `end` that writes `reg`, or -1.
static int last_write(const IrBlock *block, int end, IrRegister reg)
{
    for (int i = end - 1; i >= 0 && i >= end - FARTHEST_LOOK_BACK; i--)
        if (writes(&block->code.items[i], reg))
            return i;
    return -1;
}

static bool known_value(const Ir *ir, const IrBlock *block, int end, IrRegister reg, VmSlot *value)
{
    *value = ir->registers.items[reg].value;
    if (!reg || ir_is_constant(ir, reg))
        return true;
    int at = last_write(block, end, reg);
    return at >= 0 && block->code.items[at].opcode == VM_MOVE &&
           known_value(ir, block, at, block->code.items[at].operands[0], value);
}

static bool is_comparison(VmOpcode opcode)
{
    return (opcode >= VM_EQUAL && opcode <= VM_FLOAT_LESS_EQUAL) || opcode == VM_HAS_TYPE;
}

static void swap_successors(IrBlock *block)
{
    IrBlock *first = block->successors[0];
    block->successors[0] = block->successors[1];
    block->successors[1] = first;
}

// A branch on a Bool has MOVE as its test. This looks through what computed that Bool.
static void absorb_test(IrBlock *block)
{
    IrInstruction *branch = ir_terminator(block);
    int end = block->code.count - 1;
    while (branch->test == VM_MOVE) {
        int at = last_write(block, end, branch->operands[0]);
        if (at < 0)
            return;
        const IrInstruction *source = &block->code.items[at];
        if (source->opcode != VM_MOVE && source->opcode != VM_NOT && !is_comparison(source->opcode))
            return;
        for (int i = 0; i < 2; i++)
            if (source->operands[i] && last_write(block, end, source->operands[i]) >= at)
                return;
        if (source->opcode == VM_NOT)
            swap_successors(block);
        else
            branch->test = source->opcode;
        memcpy(branch->operands, source->operands, sizeof branch->operands);
        branch->k = source->k;
    }
}

static void decide_branch(Ir *ir, IrBlock *block)
{
    IrInstruction *branch = ir_terminator(block);
    if (branch->opcode != VM_BRANCH)
        return;
    absorb_test(block);
    VmSlot first, second, taken;
    int end = block->code.count - 1;
    if (!known_value(ir, block, end, branch->operands[0], &first) ||
        !known_value(ir, block, end, branch->operands[1], &second) ||
        !vm_compute(branch->test, first, second, &taken))
        return;
    *branch = (IrInstruction){.opcode = VM_JUMP};
    block->successors[0] = block->successors[taken.u == 0];
    block->successors[1] = NULL;
}

static bool is_worth_copying(const IrBlock *block)
{
    VmOpcode last = ir_terminator(block)->opcode;
    if (block->code.count > LONGEST_COPIED_BLOCK ||
        (last != VM_BRANCH && last != VM_RETURN && last != VM_JUMP))
        return false;
    for (int i = 0; i < block->code.count - 1; i++) {
        const IrInstruction *instruction = &block->code.items[i];
        if (instruction->arguments || instruction->results || instruction->opcode == VM_POLL ||
            (last == VM_JUMP && instruction->opcode != VM_MOVE))
            return false;
    }
    return true;
}

// Replaces the jump at the end of `block` by the code that it leads to. A loop's poll stays next
// to the terminator, with which it is fused.
static void append(Ir *ir, IrBlock *block, IrBlock *next)
{
    block->code.count--;
    IrInstruction poll = {0};
    if (block->code.count && ir_terminator(block)->opcode == VM_POLL &&
        !ir_terminator(block)->k.i && next->code.count <= LONGEST_COPIED_BLOCK &&
        ir_terminator(next)->opcode == VM_BRANCH)
        poll = block->code.items[--block->code.count];
    for (int i = 0; i < next->code.count; i++) {
        if (poll.opcode == VM_POLL && i == next->code.count - 1)
            VM_PUSH(ir->arena, block->code, poll);
        VM_PUSH(ir->arena, block->code, next->code.items[i]);
    }
    next->predecessors--;
    for (int i = 0; i < 2; i++)
        if ((block->successors[i] = next->successors[i]) && next->predecessors)
            block->successors[i]->predecessors++;
}

static void extend(Ir *ir, IrBlock *block, int copies)
{
    for (;;) {
        if (block == block->preheader)
            return;
        decide_branch(ir, block);
        IrBlock *next = block->successors[0];
        if (ir_terminator(block)->opcode != VM_JUMP || next == block || next == next->preheader ||
            next->handler != block->handler)
            return;
        // A loop nest is entered through its preheader alone.
        if (next->preheader != block->preheader && ir_terminator(next)->opcode != VM_RETURN)
            return;
        if (next->predecessors > 1 && (copies-- <= 0 || !is_worth_copying(next)))
            return;
        append(ir, block, next);
    }
}

void ir_simplify(Ir *ir)
{
    for (int round = 0; round < (ir->blocks.count > 1 ? 3 : 1); round++) {
        order_blocks(ir);
        for (int i = 0; i < ir->blocks.count; i++)
            if (ir->blocks.items[i]->predecessors)
                extend(ir, ir->blocks.items[i],
                       round == 1 && !ir->keeps_loops_whole && !ir->vm->options.unoptimized
                           ? MOST_COPIES
                           : 0);
    }
    order_blocks(ir);
    ir_remove_dead_code(ir);
}
