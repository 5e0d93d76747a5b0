// The interpreter: one step for each opcode in opcodes.h, and at the end the loop that joins them.
//
// Every step is inlined into the loop, so the Machine lives in the processor's registers. Before
// anything that can reach a safepoint or raise an error, PUBLISH stores it in the thread, where the
// collector, the unwinder and reports find it.
#include "vm/interp/code.h"
#include "vm/interp/direct_call.h"
#include "vm/interp/pairs.h"
#include "vm/object/method.h"
#include "vm/object/native.h"

#include <stdlib.h>

// Each instruction needs an indirect jump of its own, for the processor to predict. GCC would merge
// them, and would spend registers on values that it hoists out of all handlers.
#if !defined(__clang__)
#pragma GCC optimize("no-gcse", "no-crossjumping", "no-tree-vectorize", "no-tree-tail-merge")
#endif

typedef struct Machine {
    VmThread *thread;
    const VmInstruction *pc;
    VmSlot *frame;
} Machine;

typedef enum Outcome {
    GOES_ON, // To the instruction after `pc`.
    JUMPS,   // To `pc`.
    LEAVES,  // To the C code that called `vm_run`.
    FAILS,   // The thread's failure says how.
} Outcome;

// With a sanitizer's checks in every step, the one function would take many minutes to compile.
#ifdef STILLPOINT_SANITIZED
#define INLINE static __attribute__((noinline))
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define STEP(name) INLINE Outcome step_##name(__attribute__((unused)) Machine *m)
#define LIKE(name, ...)     \
    STEP(name)              \
    {                       \
        return __VA_ARGS__; \
    }

#define A m->frame[m->pc->a]
#define B m->frame[m->pc->b]
#define C m->frame[m->pc->c]
#define D m->frame[m->pc->d]
#define K m->pc->k
#define N m->pc->n

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PUBLISH() vm_publish(m->thread, m->pc, m->frame)
#define POLL_IS_RAISED() UNLIKELY(atomic_load_explicit(&m->thread->gc.poll, memory_order_relaxed))

// Runs `work`, which may reach a safepoint, and gives false or NULL after a failure.
#define SLOWLY(work)           \
    do {                       \
        PUBLISH();             \
        if (UNLIKELY(!(work))) \
            return FAILS;      \
    } while (0)

__attribute__((cold, noinline)) static void raise_at(Machine at, const char *error)
{
    const Machine *m = &at;
    PUBLISH();
    if (error)
        vm_raise(m->thread, error, NULL, 0);
    else
        vm_raise_bounds(m->thread, B.p, C.i);
}

#define RAISE_IF(condition, error) \
    if (UNLIKELY(condition))       \
    return raise_at(*m, error), FAILS
#define CHECK_INDEX(length) RAISE_IF(C.u - 1 >= (uint64_t)(length), NULL)

// Arithmetic.

#define COMPUTE(name, member, value, fails, ...)          \
    STEP(name)                                            \
    {                                                     \
        __attribute__((unused)) const VmSlot __VA_ARGS__; \
        RAISE_IF(fails, "DivideError");                   \
        A.member = (value);                               \
        return GOES_ON;                                   \
    }
#define UNARY(name, member, value) COMPUTE(name, member, value, false, b = B)
#define BINARY(name, member, value)                   \
    COMPUTE(name, member, value, false, b = B, c = C) \
    COMPUTE(name##_K, member, value, false, b = B, c = K)
#define FUSED(name, member, value, ...) COMPUTE(name, member, value, false, b = B, c = C, d = D)
#define DIVISION(name, member, value, fails) COMPUTE(name, member, value, fails, b = B, c = C)
VM_UNARY_OPERATIONS(UNARY)
VM_BINARY_OPERATIONS(BINARY)
VM_FUSED_OPERATIONS(FUSED)
VM_DIVISIONS(DIVISION)

STEP(LITERAL)
{
    A = K;
    return GOES_ON;
}

STEP(PICK)
{
    A = m->frame[((const uint16_t *)K.p)[B.i - 1]];
    return GOES_ON;
}

// Jumps, and the poll at a loop's back edge.

#define JUMP(name, condition)                                                          \
    STEP(name)                                                                         \
    {                                                                                  \
        if (!(condition))                                                              \
            return GOES_ON;                                                            \
        m->pc = m->pc->target;                                                         \
        return JUMPS;                                                                  \
    }                                                                                  \
    STEP(POLL_##name)                                                                  \
    {                                                                                  \
        if (POLL_IS_RAISED())                                                          \
            SLOWLY(vm_poll(m->thread, m->thread->vm->options.polls == VM_POLL_LOOPS)); \
        return step_##name(m);                                                         \
    }
VM_JUMPS(JUMP)

STEP(POLL)
{
    if (POLL_IS_RAISED())
        SLOWLY(vm_poll(m->thread, K.i || m->thread->vm->options.polls == VM_POLL_LOOPS));
    return GOES_ON;
}

STEP(EVENT)
{
    PUBLISH();
    gc_emit(&m->thread->gc, (GcEventKind)K.i, B.p);
    return GOES_ON;
}

// Memory. A pointer from C need not be aligned.

#define ACCESS(name, Type, member)                                    \
    typedef Type __attribute__((aligned(1), may_alias)) Stored##name; \
    STEP(LOAD_##name)                                                 \
    {                                                                 \
        A.member = *(Stored##name *)((char *)B.p + K.i);              \
        return GOES_ON;                                               \
    }                                                                 \
    STEP(STORE_##name)                                                \
    {                                                                 \
        *(Stored##name *)((char *)B.p + K.i) = (Type)C.member;        \
        return GOES_ON;                                               \
    }                                                                 \
    STEP(GET_##name)                                                  \
    {                                                                 \
        const VmBuffer *buffer = vm_buffer_of(B.p);                   \
        CHECK_INDEX(vm_length_of(buffer));                            \
        A.member = ((Stored##name *)buffer->data)[C.i - 1];           \
        return GOES_ON;                                               \
    }                                                                 \
    STEP(SET_##name)                                                  \
    {                                                                 \
        const VmBuffer *buffer = vm_buffer_of(B.p);                   \
        CHECK_INDEX(vm_length_of(buffer));                            \
        ((Stored##name *)buffer->data)[C.i - 1] = (Type)D.member;     \
        return GOES_ON;                                               \
    }
VM_ACCESSES(ACCESS)

STEP(LOAD_REFERENCE)
{
    A.p = __atomic_load_n((void **)((char *)B.p + K.i), __ATOMIC_ACQUIRE);
    return GOES_ON;
}

STEP(STORE_REFERENCE)
{
    gc_store(&m->thread->gc, D.p, (void **)((char *)B.p + K.i), C.p);
    return GOES_ON;
}

STEP(GET_REFERENCE)
{
    const VmBuffer *buffer = vm_buffer_of(B.p);
    CHECK_INDEX(vm_length_of(buffer));
    void *element = __atomic_load_n((void **)buffer->data + C.i - 1, __ATOMIC_ACQUIRE);
    RAISE_IF(!element, "UndefRefError");
    A.p = element;
    return GOES_ON;
}

STEP(SET_REFERENCE)
{
    const VmBuffer *buffer = vm_buffer_of(B.p);
    CHECK_INDEX(vm_length_of(buffer));
    gc_store(&m->thread->gc, buffer->owner, (void **)buffer->data + C.i - 1, D.p);
    return GOES_ON;
}

STEP(CHECK_DEFINED)
{
    RAISE_IF(!B.p, "UndefRefError");
    return GOES_ON;
}

STEP(LENGTH)
{
    A.i = vm_length_of(vm_buffer_of(B.p));
    return GOES_ON;
}

INLINE Outcome find_element(Machine *m, const VmBuffer *buffer)
{
    CHECK_INDEX(vm_length_of(buffer));
    A.p = buffer->data + (C.i - 1) * K.i;
    return GOES_ON;
}

LIKE(ELEMENT, find_element(m, vm_buffer_of(B.p)))
LIKE(ELEMENT_IN, find_element(m, D.p))

INLINE Outcome lengthen(Machine *m, VmOpcode opcode)
{
    VmBuffer *buffer = vm_buffer_of(B.p);
    int64_t length = vm_length_of(buffer);
    if (UNLIKELY(length >= buffer->capacity))
        SLOWLY(buffer = vm_reserve(m->thread, B.p, length + 1));
    __atomic_store_n(&buffer->length, length + 1, __ATOMIC_RELAXED);
    if (opcode == VM_PUSH_WORD)
        ((StoredWORD *)buffer->data)[length] = C.u;
    else if (opcode == VM_PUSH_REFERENCE)
        gc_store(&m->thread->gc, buffer->owner, (void **)buffer->data + length, C.p);
    else
        A.i = length + 1;
    return GOES_ON;
}

LIKE(APPEND, lengthen(m, VM_APPEND))
LIKE(PUSH_WORD, lengthen(m, VM_PUSH_WORD))
LIKE(PUSH_REFERENCE, lengthen(m, VM_PUSH_REFERENCE))

STEP(DROP_LAST)
{
    VmBuffer *buffer = vm_buffer_of(B.p);
    int64_t length = vm_length_of(buffer) - 1;
    if (length >= 0) {
        __atomic_store_n(&buffer->length, length, __ATOMIC_RELAXED);
        for (int64_t i = 0; i < K.i; i++)
            __atomic_store_n((void **)buffer->data + length * K.i + i, NULL, __ATOMIC_RELAXED);
    }
    return GOES_ON;
}

STEP(GET_BYTE)
{
    const VmString *string = B.p;
    CHECK_INDEX(string->length);
    A.u = (uint8_t)string->bytes[C.i - 1];
    return GOES_ON;
}

STEP(ATOMIC)
{
    A = vm_atomic((VmAtomic){K}, B.p, C, D);
    return GOES_ON;
}

STEP(LOAD_GLOBAL)
{
    const VmBinding *binding = K.p;
    void *value = __atomic_load_n(&binding->value, __ATOMIC_ACQUIRE);
    if (UNLIKELY(!value))
        SLOWLY(vm_raise_undefined(m->thread, binding->name));
    A.p = value;
    return GOES_ON;
}

STEP(STORE_GLOBAL)
{
    __atomic_store_n(&((VmBinding *)K.p)->value, B.p, __ATOMIC_RELEASE);
    return GOES_ON;
}

// Objects.

COMPUTE(HAS_TYPE, u, vm_type_of(b.p) == K.p, false, b = B)
COMPUTE(IS_A, u, vm_isa(m->thread->vm, b.p, K.p), false, b = B)
COMPUTE(IDENTICAL, u, b.p == c.p || vm_identical(m->thread->vm, b.p, c.p), false, b = B, c = C)
COMPUTE(BOX_BOOL, p, ((void **)K.p)[b.u & 1], false, b = B)

INLINE Outcome allocate(Machine *m, int words)
{
    VmType *type = K.p;
    VmSlot *object = gc_try_allocate(&m->thread->gc, &type->layout, type->size_class);
    if (UNLIKELY(!object))
        SLOWLY(object = words ? vm_box_word(m->thread, type, B) : vm_allocate(m->thread, type));
    else if (words > 0)
        object[0] = B;
    if (words > 1)
        object[1] = C;
    if (words > 2)
        object[2] = D;
    A.p = object;
    return GOES_ON;
}

LIKE(NEW, allocate(m, 0))
LIKE(NEW_1, allocate(m, 1))
LIKE(NEW_2, allocate(m, 2))
LIKE(NEW_3, allocate(m, 3))

// Calls.

// A call polls once its frame is in place, so that the arguments are the callee's roots.
INLINE Outcome enter(Machine *m, const VmInstruction *start)
{
    m->pc = start;
    if (POLL_IS_RAISED() || UNLIKELY(m->frame > m->thread->stack_limit))
        return vm_enter_slowly(m->thread, start, m->frame) ? JUMPS : FAILS;
    return JUMPS;
}

INLINE Outcome call(Machine *m, const VmInstruction *start)
{
    m->frame += m->pc->b;
    m->frame[-1].p = (void *)m->pc;
    return enter(m, start);
}

LIKE(CALL, call(m, __atomic_load_n(&m->pc->target, __ATOMIC_ACQUIRE)))

STEP(CALL_DYNAMIC)
{
    VmDynamicCall *site = K.p;
    const VmCode *adapter = site->usual;
    if (UNLIKELY(!vm_suits(adapter, site, &B))) {
        if (UNLIKELY(!(adapter = vm_cached_adapter(site, &B))))
            SLOWLY(adapter = vm_find_adapter(m->thread, site, &B));
        else if (UNLIKELY(vm_turns_hot(site)))
            SLOWLY(vm_heat_up(m->thread, site, adapter));
    }
    return call(m, adapter->start);
}

STEP(CALL_NATIVE)
{
    SLOWLY(((VmNativeFunction *)K.p)(m->thread, &B));
    A = B;
    return GOES_ON;
}

COMPUTE(CALL_QUICK, u, ((VmQuickFunction *)K.p)(b, c, d), false, b = B, c = C, d = D)

INLINE void go_back_to_call(Machine *m)
{
    m->pc = m->frame[-1].p;
    m->frame -= m->pc->b;
}

STEP(RETURN)
{
    VmSlot result = B;
    go_back_to_call(m);
    A = result;
    return GOES_ON;
}

STEP(RETURN_MANY)
{
    // The stores are volatile only to keep the compiler from calling memmove for two words.
    for (int64_t i = 0; i < K.i; i++)
        ((volatile VmSlot *)m->frame)[i].u = (&B)[i].u;
    go_back_to_call(m);
    return GOES_ON;
}

// A short function publishes nothing, and then the next call from C need not wait for a store.
STEP(RETURN_TO_C)
{
    if (UNLIKELY(vm_position(m->thread) != m->frame[-3].p || m->thread->frame != m->frame[-2].p))
        vm_publish(m->thread, m->frame[-3].p, m->frame[-2].p);
    return LEAVES;
}

// Foreign calls. Neither entering an untagged one nor leaving it is a safepoint.

INLINE bool resolve(Machine *m, VmSymbol *symbol)
{
    return !UNLIKELY(!symbol->address) || (PUBLISH(), symbol->resolve(m->thread, symbol));
}

STEP(SYMBOL)
{
    if (!resolve(m, K.p))
        return FAILS;
    A.p = ((VmSymbol *)K.p)->address;
    return GOES_ON;
}

INLINE Outcome call_with_integers(Machine *m, bool tagged)
{
    VmSymbol *symbol = K.p;
    if (!resolve(m, symbol))
        return FAILS;
    PUBLISH();
    bool safe = vm_enter_c(m->thread, tagged);
    uint64_t result = ((VmIntegerFunction *)symbol->address)(B.u, C.u, D.u);
    if (!vm_leave_c(m->thread, safe))
        return FAILS;
    A.u = result;
    return GOES_ON;
}

// The site has data if the result is a float.
INLINE Outcome call_with_mixed(Machine *m, bool tagged)
{
    PUBLISH();
    bool safe = vm_enter_c(m->thread, tagged);
    VmMixed result = VM_CALL_LISTED(VmMixed, B.p, m->frame, (const uint16_t *)K.p);
    if (!vm_leave_c(m->thread, safe))
        return FAILS;
    A = m->pc->site->data ? (VmSlot){.f = result.floating} : (VmSlot){.u = result.integer};
    return GOES_ON;
}

LIKE(CALL_C, call_with_integers(m, false))
LIKE(CALL_C_SAFE, call_with_integers(m, true))
LIKE(CALL_C_MIXED, call_with_mixed(m, false))
LIKE(CALL_C_MIXED_SAFE, call_with_mixed(m, true))

STEP(CALL_C_PAIR)
{
    SLOWLY(vm_call_for_pair(m->thread, B.p, m->frame, K.p, m->pc->site->data, &A));
    return GOES_ON;
}

// Errors.

STEP(THROW)
{
    PUBLISH();
    (K.i ? vm_rethrow : vm_throw)(m->thread, B.p);
    return FAILS;
}

STEP(CATCH)
{
    A.p = m->thread->caught = m->thread->error;
    m->thread->error = NULL;
    m->thread->failure = VM_OK;
    return GOES_ON;
}

LIKE(ENTRY, abort(), FAILS)
LIKE(KEEP, abort(), FAILS)
LIKE(BRANCH, abort(), FAILS)
LIKE(UNREACHABLE, abort(), FAILS)

// The loop. Each opcode has a label, and so has each pair in pairs.h.

// clang-format off
#define DO(name)                                  \
    outcome = step_##name(&machine);              \
    if (outcome == JUMPS) goto *machine.pc->handler; \
    if (outcome != GOES_ON) goto stop;            \
    machine.pc++;
#define ALONE(name) name: DO(name) goto *machine.pc->handler;
#define PAIR(first, second) first##_THEN_##second: DO(first) DO(second) goto *machine.pc->handler;
#define LABEL(name) &&name,
#define PAIR_LABEL(first, second) &&first##_THEN_##second,
// clang-format on

// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity)
bool vm_run(VmThread *thread, const VmCode *code, VmSlot *frame)
{
#define VM_OPCODE LABEL
    static const void *const labels[] = {VM_EACH_OPCODE VM_PAIRS(PAIR_LABEL)};
#undef VM_OPCODE
    // To the callee, C looks like a call with no site, which is followed by RETURN_TO_C.
    static const VmInstruction boundary[] = {{.handler = &&CALL}, {.handler = &&RETURN_TO_C}};
    if (UNLIKELY(!thread)) {
        frame->p = (void *)labels;
        return true;
    }
    if (UNLIKELY(vm_c_stack_is_low(thread)))
        return vm_raise(thread, "StackOverflowError", NULL, 0);
    frame[-3].p = (void *)vm_position(thread);
    frame[-2].p = thread->frame;
    frame[-1].p = (void *)boundary;
    Machine machine = {thread, NULL, frame};
    Outcome outcome = enter(&machine, code->start);
    if (outcome == JUMPS)
        goto *machine.pc->handler;
stop:
    if (outcome == LEAVES)
        return true;
    if (!(machine.pc = vm_unwind(thread)))
        return false;
    machine.frame = thread->frame;
    goto *machine.pc->handler;

#define VM_OPCODE ALONE
    VM_EACH_OPCODE
    VM_PAIRS(PAIR)
}

const void *const *vm_handlers(void)
{
    VmSlot labels;
    vm_run(NULL, NULL, &labels);
    return labels.p;
}
