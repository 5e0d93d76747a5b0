// Makes and caches code, and infers the results of recursive methods.
//
// A method that calls itself is first assumed never to return. If the walk then finds a wider
// result, it is repeated with that assumption, until the two agree. Code that was made meanwhile
// and that relied on the old assumption is provisional, and is dropped.
#include "vm/specialize/builder.h"

enum { MOST_GUESSES = 8, DEEPEST_SELF_SPECIALIZATION = 40 };

typedef struct VmInference {
    VmCode *code;
    struct VmInference *outer;
    int depth, shallowest_guess; // The outermost open inference whose guess this one relies on.
    bool is_open, guess_is_used;
} VmInference;

// What is shared by the inferences that are open at one time.
typedef struct VmCompiler {
    Arena arena;
    VmInference *innermost;
    LIST_OF(VmCode *) made, provisional;
    IrCalls calls;
} VmCompiler;

static Builder *new_builder(VmRuntime *vm, Arena *arena, VmCode *code)
{
    Builder *builder = ARENA_NEW(arena, Builder, 1);
    Arena *lasting = code->transient ? &code->transient->arena : &vm->arena;
    *builder = (Builder){.vm = vm,
                         .arena = arena,
                         .ir = {.vm = vm, .arena = arena, .lasting = lasting},
                         .code = code,
                         .hopeless_cost = INT32_MAX};
    ir_new_register(&builder->ir, VM_INT64);
    build_enter(builder, builder->ir.entry = build_block(builder));
    return builder;
}

static Value *build_adapter(Builder *builder, VmCode *code, Value **arguments)
{
    for (int i = 0; i < code->signature->count; i++) {
        VmType *exact = code->signature->parameters[i];
        arguments[i] = exact->kind == VM_TYPE_VALUE ? value_of(builder, exact->value)
                                                    : value_assume(builder, arguments[i], exact);
        if (!arguments[i])
            return NULL;
    }
    Value *result = call_value(builder, arguments, code->signature->count, NULL);
    if (!code->refinements) // By then it may be read with no lock.
        code->inferred = result ? result->type : NULL;
    if (result && code->result == builder->vm->types.nothing)
        return value_of_nothing(builder);
    return result ? value_check(builder, result, code->result, "cfunction") : NULL;
}

static bool refuse_frame(VmThread *thread, VmSlot *slots)
{
    (void)slots;
    return vm_refuse(thread, "a function needs more than %d slots for its values",
                     VM_LARGEST_FRAME);
}

static Value *build_body(Builder *builder, VmCode *code)
{
    VmType *declared = code->declared ? code->declared : code->signature;
    Registers parameters = {0};
    Value **arguments = ARENA_NEW(builder->arena, Value *, declared->count);
    for (int i = 0; i < declared->count; i++)
        if (declared->parameters[i]->kind != VM_TYPE_VALUE)
            arguments[i] = value_fresh(builder, declared->parameters[i], false, &parameters);
    Value *keywords =
        code->keywords ? value_fresh(builder, code->keywords, false, &parameters) : NULL;
    builder->ir.parameter_count = parameters.count;
    if (!code->lambda)
        return build_adapter(builder, code, arguments);
    Frame frame = {.lambda = code->lambda, .line = code->lambda->line};
    builder->frame = &frame;
    builder->ir.place = build_place(builder);
    builder->frame = NULL;
    Value *value = evaluate_lambda(builder, code->lambda, code->signature, code->statics, arguments,
                                   declared->count, keywords);
    bool is_unwanted = declared->count == 0 && code->result == builder->vm->types.nothing;
    return value && is_unwanted ? value_of_nothing(builder) : value;
}

static void build_return(Builder *builder, Value *value)
{
    Registers results = {0};
    if (value)
        value_flatten(builder, value, builder->code->result, &results);
    if (value && results.count <= 1)
        build(builder,
              (IrInstruction){VM_RETURN, .operands = {results.count ? results.items[0] : 0}});
    else if (value)
        build(builder, (IrInstruction){VM_RETURN_MANY, .argument_count = results.count,
                                       .arguments = results.items, .k.i = results.count});
    // The library's own guesses are mostly in printing, until they prove to be hot.
    const VmCode *code = builder->code;
    builder->ir.has_many_guesses =
        builder->guessed_calls > 1 &&
        (!code->lambda || !code->lambda->in_library || code->refinements);
    ir_simplify(&builder->ir);
}

// NULL if a limit has been passed.
static const VmInstruction *emit(Builder *builder, Value *value)
{
    VmRuntime *vm = builder->vm;
    if (budget_is_exceeded(&vm->budget))
        return NULL;
    build_return(builder, value);
    ir_select(&builder->ir);
    return ir_emit(&builder->ir, &vm->compiler->arena, &vm->compiler->calls);
}

static const VmInstruction *emit_or_refuse(Builder *builder, Value *value)
{
    const VmInstruction *start = emit(builder, value);
    if (start)
        return start;
    VmRuntime *vm = builder->vm;
    builder = new_builder(vm, builder->arena, builder->code);
    return emit(builder, build_native(builder, refuse_frame, NULL, vm->types.bottom, NULL, 0));
}

static void infer(VmRuntime *vm, VmInference *inference)
{
    VmCompiler *compiler = vm->compiler;
    VmCode *code = inference->code;
    int first_provisional = compiler->provisional.count;
    for (int guesses = 1;; guesses++) {
        Arena arena = {0};
        Builder *builder = new_builder(vm, &arena, code);
        inference->guess_is_used = false;
        Value *value = build_body(builder, code);
        VmType *guess = code->result;
        if (value && !vm_subtype(vm, value->type, guess))
            code->result =
                guesses > MOST_GUESSES ? vm->types.any : vm_merge_types(vm, guess, value->type);
        bool settled = code->result == guess || !inference->guess_is_used;
        if (settled)
            code->start = emit_or_refuse(builder, value);
        arena_free(&arena);
        if (settled)
            break;
        while (compiler->provisional.count > first_provisional)
            compiler->provisional.items[--compiler->provisional.count]->is_stale = true;
    }
    LIST_PUSH(&compiler->arena, compiler->provisional, code);
    for (int i = first_provisional; i < compiler->provisional.count; i++)
        compiler->provisional.items[i]->inference->shallowest_guess =
            inference->shallowest_guess < inference->depth ? inference->shallowest_guess
                                                           : INT32_MAX;
    if (inference->shallowest_guess == INT32_MAX)
        compiler->provisional.count = first_provisional;
}

// Calls are aimed only now, when all that they lead to has been written.
static void close_compiler(VmRuntime *vm, VmTransient *transient)
{
    VmCompiler *compiler = vm->compiler;
    for (int i = 0; i < compiler->calls.count; i++) {
        VmCode *callee = compiler->calls.items[i]->k.p;
        compiler->calls.items[i]->target = callee->start;
        LIST_PUSH(&vm->arena, callee->calls, compiler->calls.items[i]);
        if (transient)
            LIST_PUSH(&transient->arena, transient->callees, callee);
    }
    for (int i = 0; i < compiler->made.count; i++) {
        compiler->made.items[i]->inference = NULL;
        compiler->made.items[i]->is_stale |= vm->budget.excess != NULL;
    }
    arena_free(&compiler->arena);
    vm->compiler = NULL;
}

static VmCode *compile(VmRuntime *vm, VmCode model)
{
    VmCompiler outermost = {0};
    if (!vm->compiler)
        vm->compiler = &outermost;
    VmCompiler *compiler = vm->compiler;
    VmCode *code =
        arena_copy(model.transient ? &model.transient->arena : &vm->arena, &model, sizeof model);
    VmInference *inference = code->inference = ARENA_NEW(&compiler->arena, VmInference, 1);
    *inference = (VmInference){code,
                               compiler->innermost,
                               compiler->innermost ? compiler->innermost->depth + 1 : 0,
                               INT32_MAX,
                               true,
                               false};
    if (code->signature->count)
        LIST_PUSH(&vm->arena, code->signature->codes, code);
    LIST_PUSH(&compiler->arena, compiler->made, code);
    compiler->innermost = inference;
    infer(vm, inference);
    compiler->innermost = inference->outer;
    inference->is_open = false;
    if (compiler == &outermost)
        close_compiler(vm, code->transient);
    return code;
}

// Its callers rely on its result's type, so that stays. If a limit is passed, so does the code.
void specialize_again(VmRuntime *vm, VmCode *code)
{
    VmCompiler compiler = {0};
    Arena arena = {0};
    vm->compiler = &compiler;
    code->refinements++;
    Builder *builder = new_builder(vm, &arena, code);
    Value *value = build_body(builder, code);
    const VmInstruction *start =
        !value || vm_subtype(vm, value->type, code->result) ? emit(builder, value) : NULL;
    arena_free(&arena);
    close_compiler(vm, NULL);
    if (start && !vm->budget.excess) {
        code->start = start;
        for (int i = 0; i < code->calls.count; i++)
            __atomic_store_n(&code->calls.items[i]->target, start, __ATOMIC_RELEASE);
    }
    if (!vm->budget.is_out_of_memory)
        vm->budget.excess = NULL;
}

// The newest code like `model`, stale or not.
static VmCode *find(const VmCode *model)
{
    for (int i = model->signature->codes.count - 1; i >= 0; i--) {
        VmCode *code = model->signature->codes.items[i];
        if (code->lambda == model->lambda && code->keywords == model->keywords &&
            code->declared == model->declared && (code->lambda || code->result == model->result))
            return code;
    }
    return NULL;
}

// A method that calls itself with ever larger types has no last specialisation.
static bool would_never_end(const VmRuntime *vm, const VmCode *model)
{
    int nested = 0, smaller = 0;
    for (const VmInference *open = vm->compiler ? vm->compiler->innermost : NULL; open;
         open = open->outer) {
        const VmType *signature = open->code->signature;
        if (open->code->lambda != model->lambda)
            continue;
        nested++;
        smaller += signature->depth < model->signature->depth ||
                   signature->count < model->signature->count;
    }
    return smaller > 2 || nested > DEEPEST_SELF_SPECIALIZATION;
}

VmCode *specialize_method(Builder *builder, const VmMatch *match, VmType *signature,
                          VmType *keywords)
{
    VmRuntime *vm = builder->vm;
    VmCode model = {.signature = signature,
                    .keywords = keywords,
                    .result = vm->types.bottom,
                    .lambda = match->method->lambda,
                    .statics = match->statics};
    VmCode *code = find(&model);
    if (!code || (code->is_stale && !(code->inference && code->inference->is_open))) {
        // An adapter is where a call ends up that could not be specialised before.
        if (builder->frame &&
            (would_never_end(vm, &model) || vm_c_stack_is_low(vm->compiling_thread)))
            return NULL;
        if (code && code->inference)
            model.result = code->result; // Dropped provisional code is a good first guess.
        code = compile(vm, model);
    }
    VmInference *callee = code->inference, *caller = vm->compiler ? vm->compiler->innermost : NULL;
    if (callee && caller) {
        callee->guess_is_used |= callee->is_open;
        int depth = callee->is_open ? callee->depth : callee->shallowest_guess;
        if (depth < caller->shallowest_guess)
            caller->shallowest_guess = depth;
    }
    return code;
}

VmCode *vm_adapter(VmRuntime *vm, VmType *declared, VmType *signature, VmType *result)
{
    VmCode model = {.signature = signature, .declared = declared, .result = result};
    VmCode *code = find(&model);
    return code && !code->is_stale ? code : compile(vm, model);
}

VmCode *vm_compile_statement(VmRuntime *vm, const CoreLambda *statement, bool is_wanted,
                             VmTransient *transient)
{
    return compile(vm, (VmCode){.signature = vm_tuple_type(vm, NULL, 0),
                                .result = is_wanted ? vm->types.any : vm->types.nothing,
                                .lambda = statement,
                                .transient = transient});
}

void *vm_fold(VmRuntime *vm, const CoreLambda *lambda, VmType **statics)
{
    Arena arena = {0};
    Builder *builder = new_builder(vm, &arena, vm->folded);
    builder->is_folding = true;
    Value *value = evaluate_lambda(builder, lambda, NULL, statics, NULL, 0, NULL);
    void *object = value ? value_object(builder, value) : NULL;
    arena_free(&arena);
    return object;
}

Ir *vm_typed_form(VmRuntime *vm, VmCode *code, Arena *arena)
{
    Builder *builder = new_builder(vm, arena, code);
    builder->ir.keeps_loops_whole = true;
    vm->budget.holds++;
    build_return(builder, build_body(builder, code));
    vm->budget.holds--;
    return &builder->ir;
}

// Callees list the calls that lead to them, so they are told first.
static void free_transient(VmThread *thread, VmTransient *transient)
{
    vm_lock_compiler(thread);
    for (int i = 0; i < transient->callees.count; i++) {
        VmCode *callee = transient->callees.items[i];
        for (int j = callee->calls.count - 1; j >= 0; j--)
            if (arena_holds(&transient->arena, callee->calls.items[j]))
                callee->calls.items[j] = callee->calls.items[--callee->calls.count];
    }
    vm_unlock_compiler(thread);
    arena_free(&transient->arena);
}

void *vm_run_statement(VmThread *thread, const CoreLambda *statement, bool is_wanted,
                       bool is_transient)
{
    VmRuntime *vm = thread->vm;
    VmTransient transient = {0};
    if (!vm_begin_compiling(thread))
        return NULL;
    const VmCode *code =
        vm_compile_statement(vm, statement, is_wanted, is_transient ? &transient : NULL);
    VmSlot *frame = vm_next_frame(thread);
    bool has_run = vm_end_compiling(thread) && vm_run(thread, code, frame);
    void *value = !has_run ? NULL : is_wanted ? frame[0].p : vm->nothing;
    VmRoots roots;
    vm_push_roots(thread, &roots, &value, 1);
    if (is_transient)
        free_transient(thread, &transient);
    vm_pop_roots(thread);
    return value;
}
