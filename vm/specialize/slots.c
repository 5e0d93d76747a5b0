// Assigns frame slots by colouring: registers that are never live together may share one.
//
// The two sides of a move are joined first wherever they can be, which makes the move vanish.
#include "vm/specialize/ir.h"

typedef struct Node {
    VM_LIST(IrRegister) conflicts;
    IrRegister joined_to; // Or 0.
} Node;

static IrRegister leader(Node *nodes, IrRegister reg)
{
    while (nodes[reg].joined_to) {
        IrRegister next = nodes[reg].joined_to;
        if (nodes[next].joined_to)
            nodes[reg].joined_to = nodes[next].joined_to;
        reg = next;
    }
    return reg;
}

static void add_conflict(Ir *ir, Node *nodes, IrRegister a, IrRegister b)
{
    if (a == b || a <= 0 || b <= 0)
        return;
    VM_PUSH(ir->arena, nodes[a].conflicts, b);
    VM_PUSH(ir->arena, nodes[b].conflicts, a);
}

static void find_conflicts(Ir *ir, Node *nodes, IrBlock *block, uint64_t *live)
{
    ir_live_out(ir, block, live);
    for (int i = block->code.count - 1; i >= 0; i--) {
        IrInstruction *instruction = &block->code.items[i];
        IrRegister copied = instruction->opcode == VM_MOVE ? instruction->operands[0] : 0;
        IR_EACH_RESULT (written, instruction)
            for (IrRegister reg = 0; *written > 0 && (reg = ir_set_next(ir, live, reg));)
                if (reg != copied)
                    add_conflict(ir, nodes, *written, reg);
        ir_step_back(ir, block, instruction, live);
    }
}

// A parameter has the lowest number in its group and stays its leader, so it keeps its slot.
static void try_to_join(Ir *ir, Node *nodes, IrRegister a, IrRegister b)
{
    a = leader(nodes, a);
    b = leader(nodes, b);
    IrRegister kept = a < b ? a : b, joined = a < b ? b : a;
    if (a == b || joined <= ir->parameter_count)
        return;
    bool a_is_shorter = nodes[a].conflicts.count < nodes[b].conflicts.count;
    Node shorter = nodes[a_is_shorter ? a : b], longer = nodes[a_is_shorter ? b : a];
    for (int i = 0; i < shorter.conflicts.count; i++)
        if (leader(nodes, shorter.conflicts.items[i]) == (a_is_shorter ? b : a))
            return;
    for (int i = 0; i < shorter.conflicts.count; i++)
        VM_PUSH(ir->arena, longer.conflicts, shorter.conflicts.items[i]);
    nodes[kept] = longer;
    nodes[joined].joined_to = kept;
}

static void join_moves(Ir *ir, Node *nodes, bool in_loops)
{
    for (int i = ir->blocks.count - 1; i >= 0; i--) {
        const IrBlock *block = ir->blocks.items[i];
        for (int j = block->code.count - 1; j >= 0 && (block->preheader != NULL) == in_loops; j--) {
            const IrInstruction *move = &block->code.items[j];
            if (move->opcode == VM_MOVE && move->result > 0)
                try_to_join(ir, nodes, move->result, move->operands[0]);
        }
    }
}

int ir_assign_slots(Ir *ir, int *slots)
{
    int count = ir->registers.count, used = ir->parameter_count;
    Node *nodes = VM_NEW(ir->arena, Node, count);
    uint64_t *live = VM_NEW(ir->arena, uint64_t, ir_set_words(ir));
    for (int i = 0; i < ir->blocks.count; i++)
        find_conflicts(ir, nodes, ir->blocks.items[i], live);
    join_moves(ir, nodes, true);
    join_moves(ir, nodes, false);

    IrRegister *barred_for = VM_NEW(ir->arena, IrRegister, count + 1);
    for (IrRegister reg = 1; reg < count; reg++) {
        if (reg <= ir->parameter_count || nodes[reg].joined_to) {
            slots[reg] = reg <= ir->parameter_count ? reg - 1 : slots[leader(nodes, reg)];
            continue;
        }
        for (int i = 0; i < nodes[reg].conflicts.count; i++) {
            IrRegister other = leader(nodes, nodes[reg].conflicts.items[i]);
            if (other < reg)
                barred_for[slots[other]] = reg;
        }
        slots[reg] = 0;
        while (barred_for[slots[reg]] == reg)
            slots[reg]++;
        if (slots[reg] >= used)
            used = slots[reg] + 1;
    }
    return used;
}
