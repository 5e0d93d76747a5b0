// Turns the typed form of a function, and of all that it calls, into CUDA C.
//
// Each register becomes a variable and each block a label.
//
// A block that can only end in an error may hold anything: the thread reports the error and ends
// at the first instruction that the device cannot run. Anywhere else, that instruction is refused.
#include <stdlib.h>
#include <string.h>

#include "cuda/kernel/expression.h"
#include "vm/specialize/specialize.h"

static int translate_function(Translation *translation, const Activation *activation);

static const char *list_arguments(Function *function, const IrInstruction *instruction)
{
    const char *text = "";
    for (int i = 0; i < instruction->argument_count; i++)
        text = TEXT(function, "%s, %s", text, cuda_operand(function, instruction->arguments[i]));
    return text;
}

static void call(Function *function, const IrInstruction *instruction)
{
    Activation callee = {instruction->k.p, instruction->place, function->activation};
    int number = translate_function(function->translation, &callee);
    int count = instruction->result_count;
    fprintf(function->out, "    { Slot got[%d]; function%d(got%s);", count + 1, number,
            list_arguments(function, instruction));
    for (int i = 0; i < (count ? count : 1); i++) {
        IrRegister result = count ? instruction->results[i] : instruction->result;
        if (result)
            fprintf(function->out, " r%d = got[%d];", result, i);
    }
    fputs(" }\n", function->out);
}

static const char *label(Function *function, const IrBlock *from, const IrBlock *to)
{
    const Loop *loop = function->flow.loops[to->index];
    if (function->loop && function->loop->contains[to->index])
        return TEXT(function, "unchecked%d", to->index);
    return TEXT(function, loop && !loop->contains[from->index] ? "loop%d" : "block%d", to->index);
}

static bool may_branch(const Function *function, const IrBlock *block)
{
    for (int i = 0; function->loop && i < function->loop->checks.count; i++)
        if (function->loop->checks.items[i].block == block)
            return false;
    return cuda_successor(&function->flow, block, 0);
}

// Returns false if the device cannot run the instruction.
static bool translate_instruction(Function *function, const IrBlock *block,
                                  const IrInstruction *instruction)
{
    FILE *out = function->out;
    const IrRegister *operands = instruction->operands;
    VmOpcode opcode = instruction->opcode;
    if (cuda_is_operation(opcode)) {
        cuda_assign(function, instruction->result, cuda_compute(function, opcode, instruction));
        return true;
    }
    if (opcode >= VM_LOAD_INT8 && opcode <= VM_SET_WORD)
        return cuda_access_memory(function, instruction);
    switch (opcode) {
    case VM_POLL:
    case VM_EVENT:
    case VM_KEEP:
    case VM_HOLD:
        return true;
    case VM_PICK:
        for (int i = 0; i < instruction->argument_count; i++)
            fprintf(out, "    if (Slot(%s).i == %d) r%d = Slot(%s);\n",
                    cuda_operand(function, operands[0]), i + 1, instruction->result,
                    cuda_operand(function, instruction->arguments[i]));
        return true;
    case VM_CALL:
        if (function->flow.can_return[block->index])
            call(function, instruction);
        return function->flow.can_return[block->index];
    case VM_CALL_NATIVE:
        return cuda_call_native(function, instruction);
    case VM_RETURN:
        fprintf(out, "    *out = %s;\n    return;\n", cuda_operand(function, operands[0]));
        return true;
    case VM_RETURN_MANY:
        for (int i = 0; i < instruction->argument_count; i++)
            fprintf(out, "    out[%d] = %s;\n", i,
                    cuda_operand(function, instruction->arguments[i]));
        fputs("    return;\n", out);
        return true;
    case VM_JUMP:
        break;
    case VM_BRANCH:
        if (!cuda_is_operation(instruction->test))
            return false;
        if (may_branch(function, block))
            fprintf(out, "    if (%s.u) goto %s;\n",
                    cuda_compute(function, instruction->test, instruction),
                    label(function, block, block->successors[0]));
        break;
    case VM_COUNT_UP:
        fprintf(out, "    if (r%d.i != Slot(%s).i) { r%d.i++; goto %s; }\n", operands[0],
                cuda_operand(function, operands[1]), operands[0],
                label(function, block, block->successors[0]));
        break;
    case VM_UNREACHABLE:
        fputs("    __builtin_unreachable();\n", out);
        return true;
    default:
        return false;
    }
    fprintf(out, "    goto %s;\n", label(function, block, block->successors[opcode != VM_JUMP]));
    return true;
}

static void translate_block(Function *function, const IrBlock *block)
{
    Translation *translation = function->translation;
    fprintf(function->out, "%s:\n", label(function, block, block));
    cuda_refuse_missing_methods(translation, function->activation, function->ir, block);
    for (int i = 0; i < block->code.count && !translation->refusal; i++) {
        const IrInstruction *instruction = &block->code.items[i];
        if (block->handler && instruction->place)
            cuda_refuse(translation, function->activation, instruction->place,
                        "a kernel cannot use `try`");
        if (translate_instruction(function, block, instruction))
            continue;
        if (function->flow.can_return[block->index])
            cuda_refuse_instruction(translation, function->activation, function->ir, instruction);
        else
            fprintf(function->out, "    fail(%s);\n",
                    cuda_literal(function, cuda_describe_error(translation, function->activation,
                                                               function->ir, block, i)));
        return;
    }
}

static void translate_loop(Function *function, const Loop *loop)
{
    FILE *out = function->out;
    fprintf(out, "loop%d:\n", loop->head->index);
    for (const Check *check = loop->checks.items; check < loop->checks.items + loop->checks.count;
         check++) {
        fprintf(out, "    if (!stays_inside(r%d, %s, [=](Slot r%d) mutable {\n", loop->counter,
                cuda_operand(function, loop->last), loop->counter);
        for (int i = 0; i < check->slice.count; i++)
            translate_instruction(function, check->block, check->slice.items[i]);
        fprintf(out, "    return Access{%s, %s}; })) goto block%d;\n",
                cuda_operand(function, check->index), cuda_operand(function, check->length),
                loop->head->index);
    }
    fprintf(out, "    goto unchecked%d;\n", loop->head->index);
    function->loop = loop;
    for (int i = 0; i < function->ir->blocks.count; i++)
        if (loop->contains[i])
            translate_block(function, function->ir->blocks.items[i]);
    function->loop = NULL;
}

static void declare_registers(const Function *function, const char *body)
{
    FILE *out = function->translation->definitions;
    const Ir *ir = function->ir;
    bool *is_used = ARENA_NEW(ir->arena, bool, ir->registers.count);
    for (const char *at = body; (at = strchr(at, 'r')); at++) {
        unsigned long reg = strtoul(at + 1, NULL, 10);
        is_used[reg < (unsigned long)ir->registers.count ? reg : 0] = true;
    }
    for (int reg = 1; reg < ir->registers.count; reg++) {
        if (!is_used[reg])
            continue;
        fprintf(out, "    %s r%d;",
                ir->registers.items[reg].scalar == VM_FLOAT32 ? "Single" : "Slot", reg);
        fprintf(out, reg <= ir->parameter_count ? " r%d = in%d;\n" : "\n", reg, reg);
    }
}

// Returns the function's number. Its definition is written after those of its callees.
static int translate_function(Translation *translation, const Activation *activation)
{
    if (cuda_refuse_if_recursive(translation, activation))
        return 0;
    Function function = {translation, activation,
                         .ir =
                             vm_typed_form(translation->vm, activation->code, &translation->arena)};
    const VmPlace *place = function.ir->place;
    Translated key = {activation->code,
                      place && place->place.in_library ? cuda_user_place(activation, place) : NULL};
    for (int i = 0; i < translation->functions.count; i++)
        if (translation->functions.items[i].code == key.code &&
            translation->functions.items[i].user == key.user)
            return i;

    VmPrintout text;
    if (!vm_open_printout(&text)) {
        translation->is_out_of_memory = true;
        return 0;
    }
    function.out = text.out;
    function.flow = cuda_analyze_flow(function.ir);
    for (int i = 0; i < function.ir->blocks.count; i++) {
        if (function.flow.loops[i])
            translate_loop(&function, function.flow.loops[i]);
        if (function.flow.is_reached[i])
            translate_block(&function, function.ir->blocks.items[i]);
    }
    const char *body = vm_close_printout(&text) ? text.bytes : "";
    translation->is_out_of_memory |= !text.bytes;

    FILE *out = translation->definitions;
    if (place)
        fprintf(out, "\n// %s", cuda_literal(&function, place->place.function));
    fprintf(out, "\nstatic __device__ void function%d(Slot *out", translation->functions.count);
    for (int i = 1; i <= function.ir->parameter_count; i++)
        fprintf(out, ", Slot in%d", i);
    fputs(")\n{\n", out);
    declare_registers(&function, body);
    fprintf(out, "%s}\n", body);
    free(text.bytes);
    LIST_PUSH(&translation->arena, translation->functions, key);
    return translation->functions.count - 1;
}

static void write_entry(FILE *out, const VmType *type, int number)
{
    fputs("\nstruct Parameter {\n", out);
    uint32_t end = 0;
    for (int i = 0; i < type->leaf_count; i++) {
        const VmLeaf *leaf = &type->leaves[i];
        if (leaf->offset > end)
            fprintf(out, "    char padding%d[%u];\n", i, leaf->offset - end);
        fprintf(out, "    %s field%d;\n", cuda_scalar_types[leaf->scalar], i);
        end = leaf->offset + vm_scalar_size(leaf->scalar);
    }
    fprintf(out, "};\n\nextern \"C\" __global__ void kernel(%s)\n{\n",
            end ? "Parameter parameter" : "");
    fprintf(out, "    wait_for_earlier_kernel();\n    Slot out;\n    function%d(&out", number);
    for (int i = 0; i < type->leaf_count; i++)
        fprintf(out, ", parameter.field%d", i);
    fputs(");\n}\n", out);
}

bool cuda_translate(VmThread *thread, VmSlot *slots)
{
    Activation kernel = {.code = slots[0].p};
    if (!vm_begin_compiling(thread))
        return false;
    VmPrintout source;
    Translation translation = {.vm = thread->vm};
    if (vm_open_printout(&source)) {
        translation.definitions = source.out;
        fprintf(source.out, "%s\n", cuda_prelude);
        write_entry(source.out, cuda_parameter_type(kernel.code),
                    translate_function(&translation, &kernel));
    }
    bool is_whole = vm_close_printout(&source) && !translation.is_out_of_memory;
    bool done = vm_end_compiling(thread) && (is_whole || vm_allocation_failed(thread)) &&
                (translation.refusal
                     ? vm_raise_message(thread, "CUDA.InvalidIRError", "%s", translation.refusal)
                     : vm_return(slots, vm_new_string(thread, source.bytes, source.length)));
    free(source.bytes);
    arena_free(&translation.arena);
    return done;
}
