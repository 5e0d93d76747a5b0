// The typed form: blocks of instructions over any number of registers.
//
// A register holds one scalar or one reference. Structs, tuples and small unions have been taken
// apart into several, and small methods inlined. A register may be written in more than one place.
// Each block ends in JUMP, BRANCH, COUNT_UP, RETURN, RETURN_MANY, THROW or UNREACHABLE.
#pragma once

#include "vm/interp/code.h"

// Register 0 means none. While slots are assigned, IR_OUTGOING - i is outgoing argument i.
typedef int IrRegister;
enum { IR_OUTGOING = -1 };

typedef struct IrRegisterInfo {
    VmScalar scalar;
    bool is_constant; // It holds `value` everywhere, and no instruction writes it.
    VmSlot value;
    bool is_held; // A HOLD writes it.
} IrRegisterInfo;

typedef struct IrInstruction {
    VmOpcode opcode;
    VmOpcode test; // BRANCH takes its first successor if this comparison holds of the operands.
    bool is_removable;
    IrRegister result, operands[3];
    int argument_count, result_count; // Several results of a call are all in `results`.
    // A CALL_C_LISTED has its first in `result`, and any second in `results`.
    IrRegister *arguments, *results;
    int reference_argument_count;
    const int *reference_arguments; // The indices of those that the collector must see.
    VmSlot k;                       // In a CALL, the VmCode.
    const VmPlace *place;
    const void *data;
} IrInstruction;

// The members of a set among the 64 registers from `first` on.
typedef struct IrWord {
    IrRegister first;
    uint64_t bits;
} IrWord;

typedef struct IrBlock {
    LIST_OF(IrInstruction) code;
    struct IrBlock *successors[2];
    struct IrBlock *handler; // Where errors go, or NULL.
    // The empty block through which the outermost loop around this one is entered, or NULL. It is
    // its own preheader.
    struct IrBlock *preheader;
    int index, predecessors;
    int rank;               // Only the edge that closes a loop leads to one that is not higher.
    struct IrBlock *parent; // If it has one predecessor: that one, or NULL.
    bool is_cold;
    IrWord *live_in;
    int live_words, live_count;
} IrBlock;

typedef struct Ir {
    VmRuntime *vm;
    Arena *arena, *lasting; // The second is for what lives as long as the code.
    LIST_OF(IrRegisterInfo) registers;
    int parameter_count; // The registers from 1 on.
    IrBlock *entry;
    LIST_OF(IrBlock *) blocks; // After ir_simplify, in an order to run them in.
    const VmPlace *place;
    bool has_many_guesses;
    bool keeps_loops_whole; // No block is copied, so each loop has one way in.
} Ir;

static inline IrInstruction *ir_terminator(const IrBlock *block)
{
    return &block->code.items[block->code.count - 1];
}

static inline IrBlock *ir_successor(const IrBlock *block, int index)
{
    return index < 2 ? block->successors[index] : block->handler;
}

#define IR_SWAP(a, b)             \
    do {                          \
        __typeof__(a) first_ = a; \
        (a) = b;                  \
        (b) = first_;             \
    } while (0)

static inline void ir_lose_predecessor(IrBlock *block)
{
    block->predecessors--;
    block->parent = NULL;
}

VM_ASSERT_DISTANCE(EQUAL, FLOAT_LESS_EQUAL, 14);

static inline bool ir_is_comparison(VmOpcode opcode)
{
    return (opcode >= VM_EQUAL && opcode <= VM_FLOAT_LESS_EQUAL) || opcode == VM_HAS_TYPE;
}

static inline bool ir_commutes(VmOpcode opcode)
{
    return opcode == VM_ADD || opcode == VM_MULTIPLY || opcode == VM_AND || opcode == VM_OR ||
           opcode == VM_XOR || opcode == VM_FLOAT_ADD || opcode == VM_FLOAT_MULTIPLY ||
           opcode == VM_EQUAL;
}

static inline bool ir_is_constant(const Ir *ir, IrRegister reg)
{
    return reg > 0 && ir->registers.items[reg].is_constant;
}

// Visits the address of each register that `instruction` reads. Some hold 0.
#define IR_EACH_USE(use, instruction)                                \
    for (IrRegister *use = (instruction)->operands, index_ = 0;      \
         index_ < 3 + (instruction)->argument_count &&               \
         (use = index_ < 3 ? &(instruction)->operands[index_]        \
                           : &(instruction)->arguments[index_ - 3]); \
         index_++)

#define IR_EACH_RESULT(written, instruction)                                                \
    for (IrRegister *written = &(instruction)->result, index_ = 0;                          \
         index_ <= (instruction)->result_count &&                                           \
         (written = index_ ? &(instruction)->results[index_ - 1] : &(instruction)->result); \
         index_++)

static inline int ir_reads_of(IrInstruction *instruction, IrRegister reg)
{
    int reads = 0;
    IR_EACH_USE (use, instruction)
        reads += *use == reg;
    return reads;
}

static inline bool ir_writes(IrInstruction *instruction, IrRegister reg)
{
    IR_EACH_RESULT (written, instruction)
        if (reg && *written == reg)
            return true;
    return false;
}

IrRegister ir_new_register(Ir *ir, VmScalar scalar);
IrRegister ir_new_constant(Ir *ir, VmScalar scalar, VmSlot value);

// The native that raises an error which the specialiser foresaw. `data` names its type.
bool ir_raise_error(VmThread *thread, VmSlot *slots);

// The typed form of finished code, simplified, for a compiler to other targets. Needs the lock.
Ir *vm_typed_form(VmRuntime *vm, VmCode *code, Arena *arena);

// simplify.c: orders the blocks and threads jumps.
void ir_simplify(Ir *ir);
void ir_order_blocks(Ir *ir);
void ir_extend_blocks(Ir *ir, int copies); // Each block may take in that many shared ones.

// decide.c: puts a comparison into the block's branch, and makes that a jump if its way is known.
void ir_decide_branch(const Ir *ir, IrBlock *block);
bool ir_are_equal(const Ir *ir, IrRegister a, IrRegister b); // One register, or equal constants.

// liveness.c. The live registers, on a walk back through one block. A long function has many
// registers and few that are live at once, so only the words in use are listed.
typedef struct IrLive {
    int count;
    IrWord *words;
    uint64_t *for_handler; // For each of those, what the block's handler reads.
    int *positions;        // In `words`, by register / 64. An entry may be stale.
} IrLive;

#define IR_EACH_IN_WORD(reg, first, bits)                    \
    for (uint64_t rest_ = (bits); rest_; rest_ &= rest_ - 1) \
        for (IrRegister reg = (first) + __builtin_ctzll(rest_); reg; reg = 0)
#define IR_EACH_LIVE(reg, live)                         \
    for (int word_ = 0; word_ < (live)->count; word_++) \
        IR_EACH_IN_WORD (reg, (live)->words[word_].first, (live)->words[word_].bits)

IrLive ir_new_live(const Ir *ir);
bool ir_is_live(const IrLive *live, IrRegister reg);
bool ir_is_live_in(const IrBlock *block, IrRegister reg);
void ir_remove_dead_code(Ir *ir); // Leaves `live_in` up to date.
void ir_live_out(const IrBlock *block, IrLive *live);
// Turns what is live after `instruction` into what is live before it.
void ir_step_back(const Ir *ir, IrInstruction *instruction, IrLive *live);

// select.c: turns constant registers into immediates or instructions.
void ir_select(Ir *ir);

// slots.c: gives each register a slot, and returns how many slots there are.
int ir_assign_slots(Ir *ir, int *slots);

// emit.c. `calls` gets each CALL, whose `k` is still the VmCode. NULL if the frame is too large.
typedef LIST_OF(VmInstruction *) IrCalls;
const VmInstruction *ir_emit(Ir *ir, Arena *calls_arena, IrCalls *calls);

// handlers.c. `origins` says what each of the `count` instructions was made from.
bool ir_has_special_polls(const VmOptions *options);
void ir_set_handlers(VmRuntime *vm, VmInstruction *code, const IrInstruction *origins, int count);

// verify.c. Gives the first fault of `code`, which begins with its ENTRY, or NULL. `origins` says
// for each instruction which operands it has, and the registers that it writes.
const char *ir_verify(const Ir *ir, const VmInstruction *code, const IrInstruction *origins);
