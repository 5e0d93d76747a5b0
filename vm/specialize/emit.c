// Writes the bytecode, and a site for each instruction at which a frame can be suspended.
#include "support/fail.h"
#include "vm/specialize/builder.h"

#include <sys/param.h>

typedef struct Patch {
    int instruction;
    VmSite *site; // If set, it is the site's handler that goes to `block`.
    const IrBlock *block;
} Patch;

typedef struct Emitter {
    Ir *ir;
    int *slots, outgoing, extent;
    LIST_OF(VmInstruction) code;
    LIST_OF(IrInstruction) origins; // What each instruction was made from.
    LIST_OF(Patch) patches;
    int *starts; // By block.
} Emitter;

// A call of C reads its unused operands too, while it is GC-safe. So those get the slot just below
// the outgoing ones, which holds no root and no result.
static uint16_t slot_of(const Emitter *emitter, IrRegister reg)
{
    return (uint16_t)(reg <= 0 ? emitter->outgoing + IR_OUTGOING - reg : emitter->slots[reg]);
}

static void add(Emitter *emitter, IrInstruction origin, VmInstruction instruction)
{
    LIST_PUSH(emitter->ir->arena, emitter->code, instruction);
    LIST_PUSH(emitter->ir->arena, emitter->origins, origin);
}

static bool is_root(const Ir *ir, IrRegister reg)
{
    return reg > 0 && ir->registers.items[reg].scalar == VM_REFERENCE && !ir_is_constant(ir, reg);
}

// The groups in which a site lists its roots. Where objects never move, all are plain.
typedef enum RootKind { HELD_ROOT, PLAIN_ROOT, OPERAND_ROOT } RootKind;

static RootKind kind_of_root(const Ir *ir, const IrInstruction *instruction, IrRegister reg)
{
    const IrRegister *operands = instruction->operands;
    if (ir->registers.items[reg].is_held)
        return HELD_ROOT;
    bool is_operand = reg == operands[0] || reg == operands[1] || reg == operands[2];
    return is_operand && vm_objects_move(ir->vm) ? OPERAND_ROOT : PLAIN_ROOT;
}

// Lists the live roots of that kind, and returns how many there are.
static uint16_t add_roots(const Emitter *emitter, VmSite *site, const IrInstruction *instruction,
                          const IrLive *live, RootKind kind)
{
    int first = site->root_count;
    IR_EACH_LIVE (reg, live)
        if (is_root(emitter->ir, reg) && kind_of_root(emitter->ir, instruction, reg) == kind)
            site->roots[site->root_count++] = slot_of(emitter, reg);
    return (uint16_t)(site->root_count - first);
}

static VmSite *new_site(Emitter *emitter, const IrBlock *block, const IrInstruction *instruction,
                        const IrLive *live)
{
    Ir *ir = emitter->ir;
    int count = 0, arguments = instruction->reference_argument_count;
    IR_EACH_LIVE (reg, live)
        count += is_root(ir, reg);
    VmSite *site =
        arena_allocate(ir->lasting, sizeof *site + sizeof(uint16_t) * (count + arguments));
    *site = (VmSite){instruction->place,        NULL, instruction->data,
                     (uint16_t)emitter->extent, 0,    (uint16_t)arguments};
    if (vm_objects_move(ir->vm))
        site->held_roots = add_roots(emitter, site, instruction, live, HELD_ROOT);
    add_roots(emitter, site, instruction, live, PLAIN_ROOT);
    if (vm_objects_move(ir->vm))
        site->operand_roots = add_roots(emitter, site, instruction, live, OPERAND_ROOT);
    for (int i = 0; i < arguments; i++)
        site->roots[site->root_count++] =
            slot_of(emitter, IR_OUTGOING - instruction->reference_arguments[i]);
    if (block && block->handler)
        LIST_PUSH(ir->arena, emitter->patches, (Patch){0, site, block->handler});
    return site;
}

// A call's arguments are no roots of the caller, so that an object can die inside the callee.
static VmSite **make_sites(Emitter *emitter, const IrBlock *block, IrLive *live)
{
    Ir *ir = emitter->ir;
    VmSite **sites = ARENA_NEW(ir->arena, VmSite *, block->code.count);
    ir_live_out(block, live);
    for (int i = block->code.count - 1; i >= 0; i--) {
        IrInstruction *instruction = &block->code.items[i], without_arguments = *instruction;
        int traits = vm_opcode_traits(instruction->opcode);
        for (int j = 0; j < instruction->result_count; j++)
            if (!ir_is_live(live, instruction->results[j]))
                instruction->results[j] = 0;
        if (traits & VM_OUTGOING)
            without_arguments.argument_count = 0;
        ir_step_back(ir, &without_arguments, live);
        if (traits & VM_SITE)
            sites[i] = new_site(emitter, block, instruction, live);
        if (traits & VM_OUTGOING)
            ir_step_back(ir, instruction, live);
    }
    return sites;
}

// A move that makes an address a reference always stays, so that the verifier sees it.
static bool is_needless(const Emitter *emitter, IrRegister to, IrRegister from)
{
    return slot_of(emitter, to) == slot_of(emitter, from) &&
           (from < 0 || is_root(emitter->ir, from) || !is_root(emitter->ir, to));
}

static void move(Emitter *emitter, IrRegister to, IrRegister from)
{
    uint16_t a = slot_of(emitter, to);
    if (ir_is_constant(emitter->ir, from))
        add(emitter, (IrInstruction){VM_LITERAL, .result = to},
            (VmInstruction){.a = a, .k = emitter->ir->registers.items[from].value});
    else if (!is_needless(emitter, to, from))
        add(emitter, (IrInstruction){VM_MOVE, .result = to, .operands = {from}},
            (VmInstruction){.a = a, .b = slot_of(emitter, from)});
}

static void emit_instruction(Emitter *emitter, const IrInstruction *from, const VmSite *site)
{
    if (from->opcode == VM_MOVE)
        move(emitter, from->result, from->operands[0]);
    if (from->opcode == VM_MOVE || from->opcode == VM_KEEP)
        return;
    int traits = vm_opcode_traits(from->opcode);
    // An unwanted result goes to the first outgoing slot, where several results begin too.
    VmInstruction to = {
        .a = slot_of(emitter, from->result ? from->result : IR_OUTGOING),
        .b = slot_of(emitter, traits & VM_OUTGOING ? IR_OUTGOING : from->operands[0]),
        .c = slot_of(emitter, from->operands[1]),
        .d = slot_of(emitter, from->operands[2]),
        .k = from->k,
        .site = site};
    if (from->opcode == VM_CALL_C_LISTED || from->opcode == VM_CALL_C_LISTED_SAFE) {
        to.c = (uint16_t)from->k.u;
        to.d = slot_of(emitter,
                       from->result_count && from->results[0] ? from->results[0] : IR_OUTGOING);
    }
    if (traits & VM_LISTED) {
        to.k.p = ARENA_NEW(emitter->ir->lasting, VmSlot, 2 + from->argument_count / 4) + 1;
        ((VmSlot *)to.k.p)[-1] = from->k;
    }
    for (int i = 0; i < from->argument_count; i++) {
        if (traits & VM_LISTED)
            ((uint16_t *)to.k.p)[i] = slot_of(emitter, from->arguments[i]);
        else
            move(emitter, IR_OUTGOING - i, from->arguments[i]);
    }
    add(emitter, *from, to);
    for (int i = 0; i < from->result_count && traits & VM_OUTGOING; i++)
        if (from->results[i])
            move(emitter, from->results[i], IR_OUTGOING - i);
}

static bool emits_nothing(const Emitter *emitter, const IrInstruction *instruction)
{
    return instruction->opcode == VM_KEEP ||
           (instruction->opcode == VM_MOVE &&
            is_needless(emitter, instruction->result, instruction->operands[0]));
}

// Whether the block only jumps on, now that its moves have vanished. A cycle has a poll in it.
static bool is_passage(const Emitter *emitter, const IrBlock *block)
{
    for (int i = 0; i < block->code.count - 1; i++)
        if (!emits_nothing(emitter, &block->code.items[i]))
            return false;
    return block != emitter->ir->entry && ir_terminator(block)->opcode == VM_JUMP;
}

static const IrBlock *destination(const Emitter *emitter, const IrBlock *block)
{
    while (block && is_passage(emitter, block))
        block = block->successors[0];
    return block;
}

VM_ASSERT_DISTANCE(JUMP, POLL_JUMP, 1);

static void jump(Emitter *emitter, IrInstruction origin, VmInstruction instruction,
                 const IrBlock *to)
{
    LIST_PUSH(emitter->ir->arena, emitter->patches, (Patch){emitter->code.count, NULL, to});
    origin.opcode += instruction.site != NULL;
    add(emitter, origin, instruction);
}

static VmOpcode negate(VmOpcode opcode, VmInstruction *instruction)
{
    if (opcode == VM_IF_LESS || opcode == VM_IF_LESS_EQUAL || opcode == VM_IF_BELOW ||
        opcode == VM_IF_BELOW_EQUAL)
        IR_SWAP(instruction->b, instruction->c);
    return vm_opposite_jump(opcode);
}

static void emit_jumps(Emitter *emitter, const IrBlock *block, const IrBlock *next,
                       const VmSite *poll)
{
    const IrInstruction *last = ir_terminator(block);
    const IrBlock *taken = destination(emitter, block->successors[0]);
    const IrBlock *otherwise = destination(emitter, block->successors[1]);
    // A jump writes no slot, so no pair may take its `a` for a link.
    VmInstruction instruction = {
        .a = UINT16_MAX, .b = slot_of(emitter, last->operands[0]), .site = poll};
    if (last->operands[1])
        instruction.c = slot_of(emitter, last->operands[1]);
    else
        instruction.n = (int32_t)last->k.i;
    if (last->opcode == VM_JUMP) {
        if (poll || taken != next)
            jump(emitter, *last, instruction, taken);
        return;
    }
    VmOpcode opcode = last->opcode == VM_BRANCH ? last->test : last->opcode;
    // Of two jumps, the first should be the one that closes a loop.
    bool loops_back = otherwise != next && otherwise->index <= block->index;
    if (last->opcode == VM_BRANCH && (taken == next || loops_back)) {
        opcode = negate(opcode, &instruction);
        IR_SWAP(taken, otherwise);
    }
    jump(emitter, (IrInstruction){opcode, .operands = {last->operands[0], last->operands[1]}},
         instruction, taken);
    if (otherwise != next)
        jump(emitter, (IrInstruction){VM_JUMP}, (VmInstruction){0}, otherwise);
}

static void emit_block(Emitter *emitter, const IrBlock *block, const IrBlock *next, IrLive *live)
{
    VmSite **sites = make_sites(emitter, block, live);
    const IrInstruction *code = block->code.items;
    int count = block->code.count - (block->successors[0] != NULL);
    bool polls =
        block->successors[0] && count && code[count - 1].opcode == VM_POLL && !code[count - 1].k.i;
    emitter->starts[block->index] = emitter->code.count;
    for (int i = 0; i < count - polls; i++)
        emit_instruction(emitter, &code[i], sites[i]);
    if (block->successors[0])
        emit_jumps(emitter, block, next, polls ? sites[count - 1] : NULL);
}

static int most_outgoing(const Ir *ir)
{
    int most = 1;
    for (int i = 0; i < ir->blocks.count; i++)
        for (int j = 0; j < ir->blocks.items[i]->code.count; j++) {
            const IrInstruction *instruction = &ir->blocks.items[i]->code.items[j];
            most = MAX(most, MAX(instruction->argument_count, instruction->result_count));
        }
    return most;
}

static const VmInstruction *finish(Emitter *emitter, Arena *calls_arena, IrCalls *calls)
{
    // No instruction straddles two cache lines.
    size_t size = sizeof(VmInstruction) * emitter->code.count;
    char *memory = arena_allocate(emitter->ir->lasting, size + sizeof(VmInstruction));
    VmInstruction *code =
        memcpy(memory + -(uintptr_t)memory % sizeof *code, emitter->code.items, size);
    for (int i = 0; i < emitter->patches.count; i++) {
        Patch patch = emitter->patches.items[i];
        const VmInstruction *target = &code[emitter->starts[patch.block->index]];
        *(patch.site ? &patch.site->handler : &code[patch.instruction].target) = target;
    }
    const IrInstruction *origins = emitter->origins.items;
    for (int i = 0; i < emitter->code.count; i++)
        if (origins[i].opcode == VM_CALL)
            LIST_PUSH(calls_arena, *calls, &code[i]);
    code->n = emitter->code.count - 1;
    VmRuntime *vm = emitter->ir->vm;
    ir_set_handlers(vm, code, origins, emitter->code.count);
    const char *fault = vm->options.gc.stress ? ir_verify(emitter->ir, code, origins) : NULL;
    if (fault)
        fail_and_abort("the specialiser has made wrong code:", fault);
    return code + 1;
}

const VmInstruction *ir_emit(Ir *ir, Arena *calls_arena, IrCalls *calls)
{
    Emitter emitter = {.ir = ir};
    emitter.slots = ARENA_NEW(ir->arena, int, ir->registers.count);
    emitter.starts = ARENA_NEW(ir->arena, int, ir->blocks.count);
    emitter.outgoing = ir_assign_slots(ir, emitter.slots) + 1;
    emitter.extent = emitter.outgoing + most_outgoing(ir);
    if (emitter.extent > VM_LARGEST_FRAME)
        return NULL;
    IrLive live = ir_new_live(ir);
    ir_live_out(&(IrBlock){.successors = {ir->entry}}, &live);
    IrInstruction entry = {VM_ENTRY, .place = ir->place};
    add(&emitter, entry, (VmInstruction){.site = new_site(&emitter, NULL, &entry, &live)});
    for (int i = 0, next; i < ir->blocks.count; i = next) {
        for (next = i + 1; next < ir->blocks.count && is_passage(&emitter, ir->blocks.items[next]);)
            next++;
        emit_block(&emitter, ir->blocks.items[i],
                   next < ir->blocks.count ? ir->blocks.items[next] : NULL, &live);
    }
    return finish(&emitter, calls_arena, calls);
}
