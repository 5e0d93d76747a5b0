// Turns the typed form of a function, and of all that it calls, into CUDA C.
//
// Each register becomes a variable and each block a label. An operation becomes a call of a small
// function whose body is the text of the interpreter's own table, so the two cannot disagree.
// A block that can only end in an error may hold anything: the thread reports the error and ends
// at the first instruction that the device cannot run. Anywhere else, that instruction is refused.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/kernel/flow.h"
#include "cuda/kernel/prelude_text.h"
#include "cuda/kernel/translation.h"
#include "vm/specialize/specialize.h"

enum { LONGEST_TEXT = 900 };

static const struct Operation {
    const char *name, *member, *value;
    int arity;
    const char *fails;
} operations[VM_OPCODE_COUNT] = {
#define UNARY(name, member, value) [VM_##name] = {#name, #member, #value, 1},
#define BINARY(name, member, value) [VM_##name] = {#name, #member, #value, 2},
#define DIVISION(name, member, value, fails) [VM_##name] = {#name, #member, #value, 2, #fails},
    VM_UNARY_OPERATIONS(UNARY) VM_BINARY_OPERATIONS(BINARY) VM_DIVISIONS(DIVISION)};

// The library's natives that the device has too, written as in intrinsics.jl.
static const char *const mathematics[][2] = {
    {" exp exp2 exp10 expm1 log log2 log10 log1p logb sin cos tan asin acos atan sinh cosh tanh "
     "asinh acosh atanh cbrt ",
     "%n(%1.f)"},
    {" power ", "pow(%1.f, %2.f)"},
    {" remainder ", "fmod(%1.f, %2.f)"},
    {" angle ", "atan2(%1.f, %2.f)"},
    {" hypotenuse ", "hypot(%1.f, %2.f)"},
    {" scale ", "ldexp(%1.f, (int)fmax(fmin(%2.f, 1e6), -1e6))"},
    {" fused_multiply_add ", "fma(%1.f, %2.f, %3.f)"},
    {" fused_multiply_add_single ", "fmaf(%1.f, %2.f, %3.f)"},
    {" sine_of_turns ", "%3.f ? cospi(%1.f / %2.f) : sinpi(%1.f / %2.f)"},
};

static const char *const scalar_types[] = {"int8_t",   "uint8_t", "int16_t", "uint16_t", "int32_t",
                                           "uint32_t", "float",   "int64_t", "uint64_t", "double"};

typedef struct Function {
    Translation *translation;
    const Activation *activation;
    Ir *ir;
    FILE *out;
    Flow flow;
    const Loop *loop; // The one whose unchecked copy is being written, or NULL.
} Function;

#define TEXT(function, ...) vm_arena_format(&(function)->translation->arena, __VA_ARGS__)

// Names and paths are the user's, so all but the plainest characters are escaped.
static const char *literal(Function *function, const char *text)
{
    char *quoted = vm_arena_allocate(&function->translation->arena, 4 * LONGEST_TEXT + 3);
    char *end = stpcpy(quoted, "\"");
    for (int i = 0; text[i] && i < LONGEST_TEXT; i++) {
        unsigned char byte = text[i];
        end +=
            sprintf(end, byte < ' ' || byte > '~' || strchr("\"\\?", byte) ? "\\%03o" : "%c", byte);
    }
    stpcpy(end, "\"");
    return quoted;
}

static const char *place_of(Function *function, const IrInstruction *instruction)
{
    const GcPlace *place = cuda_user_place(function->activation, instruction->place);
    return literal(function, cuda_place_text(&function->translation->arena, place));
}

static const char *operand(Function *function, IrRegister reg)
{
    const IrRegisterInfo *info = &function->ir->registers.items[reg];
    if (reg && !info->is_constant)
        return TEXT(function, "r%d", reg);
    if (vm_scalar_is_float(info->scalar) && isfinite(info->value.f))
        return TEXT(function, "%.17e", info->value.f);
    return TEXT(function, info->value.i < 0 ? "%" PRIu64 "ull" : "%" PRIu64 "ll", info->value.u);
}

static void assign(Function *function, IrRegister result, const char *value)
{
    if (result)
        fprintf(function->out, "    r%d = %s;\n", result, value);
    else
        fprintf(function->out, "    %s;\n", value);
}

static const char *compute(Function *function, VmOpcode opcode, const IrInstruction *instruction)
{
    Translation *translation = function->translation;
    const struct Operation *operation = &operations[opcode];
    // The prelude has the few whose text is not CUDA C.
    if (!translation->is_defined[opcode] &&
        !strstr(cuda_prelude, TEXT(function, "Slot %s(", operation->name))) {
        fprintf(translation->definitions, "INLINE Slot %s(Slot b%s%s) { ", operation->name,
                operation->arity == 2 ? ", Slot c" : "",
                operation->fails ? ", const char *error" : "");
        if (operation->fails)
            fprintf(translation->definitions, "if (%s) fail(error); ", operation->fails);
        fprintf(translation->definitions, "Slot a; a.%s = %s; return a; }\n", operation->member,
                operation->value);
    }
    translation->is_defined[opcode] = true;
    const char *text = operand(function, instruction->operands[0]);
    if (operation->arity == 2)
        text = TEXT(function, "%s, %s", text, operand(function, instruction->operands[1]));
    if (operation->fails)
        text = TEXT(function, "%s, \"DivideError\" %s", text, place_of(function, instruction));
    return opcode == VM_MOVE ? TEXT(function, "Slot(%s)", text)
                             : TEXT(function, "%s(%s)", operation->name, text);
}

static bool access_memory(Function *function, const IrInstruction *instruction)
{
    int row = instruction->opcode - VM_LOAD_INT8;
    if (function->ir->registers.items[instruction->operands[0]].scalar == VM_REFERENCE || row % 2)
        return false;
    VmScalar scalar = row / 4;
    const char *place =
        TEXT(function, "*(%s *)((char *)Slot(%s).u + %" PRId64 ")", scalar_types[scalar],
             operand(function, instruction->operands[0]), instruction->k.i);
    if (row % 4 == 0)
        assign(function, instruction->result, TEXT(function, "Slot(%s)", place));
    else
        fprintf(function->out, "    %s = Slot(%s).%c;\n", place,
                operand(function, instruction->operands[1]), scalar == VM_FLOAT32 ? 'f' : 'u');
    return true;
}

static const char *share(Function *function, const IrInstruction *instruction, IrRegister size)
{
    Translation *translation = function->translation;
    int64_t bytes = function->ir->registers.items[size].value.i, start = translation->shared_bytes;
    if (!ir_is_constant(function->ir, size))
        cuda_refuse(translation, function->activation, instruction->place,
                    "the length of a CuStaticSharedArray must be a constant");
    else if (bytes < 0 || bytes > CUDA_STATIC_SHARED_BYTES - start)
        cuda_refuse(translation, function->activation, instruction->place,
                    "a kernel may have from 0 to 48 KiB of static shared memory");
    else
        translation->shared_bytes += bytes ? (bytes + 15) & -16 : 16;
    fprintf(translation->definitions,
            "__shared__ __align__(16) char shared%" PRId64 "[%" PRId64 "];\n", start,
            translation->shared_bytes - start);
    return TEXT(function, "shared%" PRId64, start);
}

static void expand(Function *function, const IrInstruction *instruction, const char *name,
                   const char *code, const IrRegister *arguments)
{
    const char *text = "";
    for (const char *mark; (mark = strchr(code, '%')); code = mark + 2) {
        const char *part = mark[1] == 'n'   ? TEXT(function, "%.*s", (int)strcspn(name, "!"), name)
                           : mark[1] == 'p' ? place_of(function, instruction)
                           : mark[1] == 's' ? share(function, instruction, arguments[0])
                                            : TEXT(function, "Slot(%s)",
                                                   operand(function, arguments[mark[1] - '1']));
        text = TEXT(function, "%s%.*s%s", text, (int)(mark - code), code, part);
    }
    assign(function, instruction->result,
           TEXT(function, instruction->result ? "Slot(%s%s)" : "%s%s", text, code));
}

static bool call_native(Function *function, const IrInstruction *instruction)
{
    const IrRegister *arguments = instruction->arguments;
    if (instruction->k.p == cuda_simulating)
        return true;
    const char *name = cuda_intrinsic_text(function->ir, instruction, 0);
    const char *code = cuda_intrinsic_text(function->ir, instruction, 1);
    if (name && code) {
        expand(function, instruction, name, code, arguments + 2);
        return true;
    }
    name = cuda_native_name(function->translation, instruction);
    for (size_t i = 0; i < sizeof mathematics / sizeof *mathematics; i++) {
        if (strstr(mathematics[i][0], TEXT(function, " %s ", name))) {
            expand(function, instruction, name, mathematics[i][1], arguments);
            return true;
        }
    }
    return false;
}

static int translate_function(Translation *translation, const Activation *activation);

static const char *list_arguments(Function *function, const IrInstruction *instruction)
{
    const char *text = "";
    for (int i = 0; i < instruction->argument_count; i++)
        text = TEXT(function, "%s, %s", text, operand(function, instruction->arguments[i]));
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
    if (operations[opcode].name) {
        assign(function, instruction->result, compute(function, opcode, instruction));
        return true;
    }
    if (opcode >= VM_LOAD_INT8 && opcode <= VM_SET_WORD)
        return access_memory(function, instruction);
    switch (opcode) {
    case VM_POLL:
    case VM_EVENT:
    case VM_KEEP:
        return true;
    case VM_PICK:
        for (int i = 0; i < instruction->argument_count; i++)
            fprintf(out, "    if (Slot(%s).i == %d) r%d = Slot(%s);\n",
                    operand(function, operands[0]), i + 1, instruction->result,
                    operand(function, instruction->arguments[i]));
        return true;
    case VM_CALL:
        if (function->flow.can_return[block->index])
            call(function, instruction);
        return function->flow.can_return[block->index];
    case VM_CALL_NATIVE:
        return call_native(function, instruction);
    case VM_RETURN:
        fprintf(out, "    *out = %s;\n    return;\n", operand(function, operands[0]));
        return true;
    case VM_RETURN_MANY:
        for (int i = 0; i < instruction->argument_count; i++)
            fprintf(out, "    out[%d] = %s;\n", i, operand(function, instruction->arguments[i]));
        fputs("    return;\n", out);
        return true;
    case VM_JUMP:
        break;
    case VM_BRANCH:
        if (!operations[instruction->test].name)
            return false;
        if (may_branch(function, block))
            fprintf(out, "    if (%s.u) goto %s;\n",
                    compute(function, instruction->test, instruction),
                    label(function, block, block->successors[0]));
        break;
    case VM_COUNT_UP:
        fprintf(out, "    if (r%d.i != Slot(%s).i) { r%d.i++; goto %s; }\n", operands[0],
                operand(function, operands[1]), operands[0],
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
                    literal(function, cuda_describe_error(translation, function->activation,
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
                operand(function, loop->last), loop->counter);
        for (int i = 0; i < check->slice.count; i++)
            translate_instruction(function, check->block, check->slice.items[i]);
        fprintf(out, "    return Access{%s, %s}; })) goto block%d;\n",
                operand(function, check->index), operand(function, check->length),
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
    bool *is_used = VM_NEW(ir->arena, bool, ir->registers.count);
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

    char *body;
    size_t length;
    function.out = open_memstream(&body, &length);
    function.flow = cuda_analyze_flow(function.ir);
    for (int i = 0; i < function.ir->blocks.count; i++) {
        if (function.flow.loops[i])
            translate_loop(&function, function.flow.loops[i]);
        if (function.flow.is_reached[i])
            translate_block(&function, function.ir->blocks.items[i]);
    }
    fclose(function.out);

    FILE *out = translation->definitions;
    if (place)
        fprintf(out, "\n// %s", literal(&function, place->place.function));
    fprintf(out, "\nstatic __device__ void function%d(Slot *out", translation->functions.count);
    for (int i = 1; i <= function.ir->parameter_count; i++)
        fprintf(out, ", Slot in%d", i);
    fputs(")\n{\n", out);
    declare_registers(&function, body);
    fprintf(out, "%s}\n", body);
    free(body);
    VM_PUSH(&translation->arena, translation->functions, key);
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
        fprintf(out, "    %s field%d;\n", scalar_types[leaf->scalar], i);
        end = leaf->offset + vm_scalar_size(leaf->scalar);
    }
    fprintf(out,
            "};\n\nextern \"C\" __global__ void kernel(%s)\n{\n    Slot out;\n    function%d(&out",
            end ? "Parameter parameter" : "", number);
    for (int i = 0; i < type->leaf_count; i++)
        fprintf(out, ", parameter.field%d", i);
    fputs(");\n}\n", out);
}

bool cuda_translate(VmThread *thread, VmSlot *slots)
{
    Activation kernel = {.code = slots[0].p};
    if (!vm_begin_compiling(thread))
        return false;
    char *source;
    size_t length;
    Translation translation = {.vm = thread->vm, .definitions = open_memstream(&source, &length)};
    fprintf(translation.definitions, "%s\n", cuda_prelude);
    write_entry(translation.definitions, cuda_parameter_type(kernel.code),
                translate_function(&translation, &kernel));
    fclose(translation.definitions);
    bool done = vm_end_compiling(thread) &&
                (translation.refusal
                     ? vm_raise_message(thread, "CUDA.InvalidIRError", "%s", translation.refusal)
                     : vm_return(slots, vm_new_string(thread, source, length)));
    free(source);
    vm_arena_free(&translation.arena);
    return done;
}
