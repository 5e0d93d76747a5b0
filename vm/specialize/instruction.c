// Appends blocks and instructions to the IR.
#include "vm/specialize/builder.h"

#include <string.h>

IrBlock *build_block(Builder *builder)
{
    IrBlock *block = ARENA_NEW(builder->arena, IrBlock, 1);
    block->handler = builder->handler;
    block->preheader = builder->preheader;
    block->index = builder->ir.blocks.count;
    LIST_PUSH(builder->arena, builder->ir.blocks, block);
    return block;
}

void build_enter(Builder *builder, IrBlock *block)
{
    builder->block = block;
    builder->handler = block->handler;
    builder->preheader = block->preheader;
}

static bool is_same_place(const void *item, const void *key)
{
    const VmPlace *a = item, *b = key;
    return a->caller == b->caller && a->place.function == b->place.function &&
           a->place.file == b->place.file && a->place.line == b->place.line &&
           a->place.column == b->place.column && a->place.in_library == b->place.in_library;
}

// Places outlive transient code, so each is made only once.
static const VmPlace *place_in(Builder *builder, Frame *frame)
{
    if (!frame)
        return NULL;
    if (!frame->place || frame->place->place.line != frame->line ||
        frame->place->place.column != frame->column) {
        const CoreLambda *lambda = frame->lambda;
        VmPlace place = {{lambda->file, lambda->name, frame->line, frame->column,
                          lambda->in_library, NULL, false},
                         place_in(builder, frame->caller)};
        uint64_t hash = hash_mix((uintptr_t)place.caller + (uintptr_t)lambda->file,
                                 (uint64_t)frame->line << 32 | (uint32_t)frame->column);
        VmRuntime *vm = builder->vm;
        void **known = table_entry(&vm->arena, &vm->places, hash, is_same_place, &place);
        frame->place = *known = *known ? *known : arena_copy(&vm->arena, &place, sizeof place);
    }
    return frame->place;
}

const VmPlace *build_place(Builder *builder)
{
    return place_in(builder, builder->frame);
}

// Moves and loads mostly vanish later.
static int cost_of(VmOpcode opcode)
{
    if (opcode == VM_CALL_DYNAMIC)
        return 12;
    if (opcode == VM_POLL)
        return 8;
    return opcode != VM_MOVE && opcode != VM_JUMP && opcode != VM_KEEP && opcode != VM_HOLD &&
           opcode != VM_EVENT && opcode != VM_LOAD_WORD && opcode != VM_LOAD_REFERENCE &&
           opcode != VM_NOT;
}

IrInstruction *build(Builder *builder, IrInstruction instruction)
{
    int traits = vm_opcode_traits(instruction.opcode);
    instruction.is_removable |= traits & VM_REMOVABLE;
    if (traits & VM_SITE && !instruction.place)
        instruction.place = build_place(builder);
    builder->cost += cost_of(instruction.opcode);
    LIST_PUSH(builder->arena, builder->block->code, instruction);
    return ir_terminator(builder->block);
}

IrRegister build_result(Builder *builder, VmScalar scalar, IrInstruction instruction)
{
    instruction.result = ir_new_register(&builder->ir, scalar);
    return build(builder, instruction)->result;
}

IrRegister build_word(Builder *builder, int64_t value)
{
    return ir_new_constant(&builder->ir, VM_INT64, (VmSlot){.i = value});
}

IrRegister build_equals(Builder *builder, IrRegister reg, int64_t value)
{
    return build_operation(builder, VM_EQUAL, VM_UINT8, reg, build_word(builder, value));
}

VM_ASSERT_DISTANCE(SHIFT_LEFT, DIVIDE_BY_POWER, 6);

static bool is_identity(VmOpcode opcode, int64_t c)
{
    if (opcode == VM_MULTIPLY || opcode == VM_DIVIDE)
        return c == 1;
    return c == 0 &&
           (opcode == VM_ADD || opcode == VM_SUBTRACT || opcode == VM_OR || opcode == VM_XOR ||
            (opcode >= VM_SHIFT_LEFT && opcode <= VM_DIVIDE_BY_POWER));
}

IrRegister build_operation(Builder *builder, VmOpcode opcode, VmScalar scalar, IrRegister b,
                           IrRegister c)
{
    Ir *ir = &builder->ir;
    VmSlot first = ir->registers.items[b].value, second = ir->registers.items[c].value, result;
    if (ir_is_constant(ir, b) && (!c || ir_is_constant(ir, c)) &&
        vm_compute(opcode, first, second, &result))
        return ir_new_constant(ir, scalar, result);
    if (ir_is_constant(ir, c) && is_identity(opcode, second.i))
        return b;
    if (ir_is_constant(ir, b) && (opcode == VM_ADD || opcode == VM_MULTIPLY) &&
        is_identity(opcode, first.i))
        return c;
    return build_result(builder, scalar, (IrInstruction){opcode, .operands = {b, c}});
}

void build_for_references(Builder *builder, VmOpcode opcode, const Value *value)
{
    if (value->form == FORM_BOXED)
        build(builder, (IrInstruction){opcode, .operands = {value->reg}});
    for (int i = 0; i < value->count; i++)
        build_for_references(builder, opcode, value->parts[i]);
}

void build_jump(Builder *builder, IrBlock *to)
{
    build(builder, (IrInstruction){.opcode = VM_JUMP});
    builder->block->successors[0] = to;
}

void build_start(Builder *builder, IrBlock *block)
{
    build_jump(builder, block);
    build_enter(builder, block);
}

IrBlock *build_branch(Builder *builder, IrRegister condition)
{
    IrBlock *from = builder->block;
    build(builder, (IrInstruction){VM_BRANCH, VM_MOVE, .operands = {condition}});
    from->successors[0] = build_block(builder);
    from->successors[1] = build_block(builder);
    build_enter(builder, from->successors[0]);
    return from->successors[1];
}

IrBlock *build_branch_unless(Builder *builder, IrRegister condition)
{
    IrBlock *fails = build_branch(builder, condition), *holds = builder->block;
    build_enter(builder, fails);
    return holds;
}

// A block that only raises an error is cold, and does not count against inlining.
Value *build_end(Builder *builder, IrInstruction last)
{
    build(builder, last);
    for (int i = 0; i < builder->block->code.count; i++)
        builder->cost -= cost_of(builder->block->code.items[i].opcode);
    return NULL;
}

Value *build_unreachable(Builder *builder)
{
    return build_end(builder, (IrInstruction){.opcode = VM_UNREACHABLE});
}

void build_event(Builder *builder, GcEventKind kind, IrRegister subject, const VmPlace *place)
{
    if (vm_observes(builder->vm, kind))
        build(builder,
              (IrInstruction){VM_EVENT, .operands = {subject}, .k.i = kind, .place = place});
}

void build_switch_point(Builder *builder, IrRegister subject)
{
    build_event(builder, GC_EVENT_SWITCH_POINT, subject, NULL);
}

Value *build_outgoing(Builder *builder, IrInstruction call, Registers arguments, VmType *result,
                      bool boxed)
{
    int *references = ARENA_NEW(builder->arena, int, arguments.count);
    for (int i = 0; i < arguments.count; i++)
        if (builder->ir.registers.items[arguments.items[i]].scalar == VM_REFERENCE)
            references[call.reference_argument_count++] = i;
    call.reference_arguments = references;
    call.arguments = arguments.items;
    call.argument_count = arguments.count;
    Registers results = {0};
    Value *value = vm_is_bottom(result) ? NULL : value_fresh(builder, result, boxed, &results);
    if (results.count == 1) {
        call.result = results.items[0];
    } else {
        call.results = results.items;
        call.result_count = results.count;
    }
    build(builder, call);
    return value ? value : build_unreachable(builder);
}

Value *build_native(Builder *builder, VmNativeFunction *function, const void *data, VmType *result,
                    Value **arguments, int count)
{
    Registers registers = {0};
    for (int i = 0; i < count; i++)
        value_flatten(builder, arguments[i], arguments[i]->type, &registers);
    IrInstruction call = {VM_CALL_NATIVE, .k.p = (void *)function, .data = data};
    return build_outgoing(builder, call, registers, result, !result->is_exact);
}

bool ir_raise_error(VmThread *thread, VmSlot *slots)
{
    return vm_raise(thread, vm_position(thread)->site->data, &slots[1].p, (int)slots[0].i);
}

// The error's constructor is compiled only if it is ever raised.
Value *build_error(Builder *builder, const char *type, Value **arguments, int count)
{
    Value *boxed[count + 1];
    boxed[0] = value_of_integer(builder, count);
    for (int i = 0; i < count; i++)
        boxed[i + 1] = value_boxed(builder, arguments[i]);
    return build_native(builder, ir_raise_error, type, builder->vm->types.bottom, boxed, count + 1);
}

Value *build_message(Builder *builder, const char *type, const char *message)
{
    Value *text = value_of(builder, vm_literal_string(builder->vm, message, strlen(message), true));
    return build_error(builder, type, &text, 1);
}

Checkpoint build_checkpoint(const Builder *builder)
{
    return (Checkpoint){builder->block, builder->block->code.count, builder->ir.blocks.count,
                        builder->cost,  builder->dynamic_calls,     builder->guessed_calls};
}

void build_rollback(Builder *builder, Checkpoint checkpoint)
{
    build_enter(builder, checkpoint.block);
    checkpoint.block->code.count = checkpoint.instructions;
    checkpoint.block->successors[0] = checkpoint.block->successors[1] = NULL;
    builder->ir.blocks.count = checkpoint.blocks;
    builder->cost = checkpoint.cost;
    builder->dynamic_calls = checkpoint.dynamic_calls;
    builder->guessed_calls = checkpoint.guessed_calls;
    for (Scope *scope = builder->frame ? builder->frame->scopes : NULL; scope; scope = scope->outer)
        while (scope->join && scope->join->edges.count &&
               scope->join->edges.items[scope->join->edges.count - 1].block->index >=
                   checkpoint.blocks)
            scope->join->edges.count--;
}

VmRuntime *builder_runtime(const Builder *builder)
{
    return builder->vm;
}
