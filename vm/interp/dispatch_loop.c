// The interpreter: one label for each opcode in opcodes.h.
//
// `pc` and `frame` live in machine registers. Before anything that can reach a safepoint or raise
// an error, PUBLISH stores them in the thread, where the collector, the unwinder and reports find
// them.
#include "vm/interp/code.h"
#include "vm/interp/direct_call.h"
#include "vm/object/method.h"
#include "vm/object/native.h"

#include <stdlib.h>

// Each instruction needs an indirect jump of its own, for the processor to predict. GCC would merge
// them, and would spend registers on values that it hoists out of all handlers.
#if !defined(__clang__)
#pragma GCC optimize("no-gcse", "no-crossjumping", "no-tree-vectorize", "no-tree-tail-merge")
#endif

#define A frame[pc->a]
#define B frame[pc->b]
#define C frame[pc->c]
#define D frame[pc->d]
#define K pc->k
#define N pc->n

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define GO_TO(instruction) goto *(pc = (instruction))->handler
#define NEXT GO_TO(pc + 1)
#define PUBLISH() vm_publish(thread, pc, frame)
#define POLL_IS_RAISED() atomic_load_explicit(&thread->gc.poll, memory_order_relaxed)

// Runs `work`, which may reach a safepoint, and gives false or NULL after a failure.
#define SLOWLY(work)   \
    do {               \
        PUBLISH();     \
        if (!(work))   \
            goto fail; \
    } while (0)

static inline VmBuffer *buffer_of(VmSlot vector)
{
    return __atomic_load_n(&((VmVector *)vector.p)->buffer, __ATOMIC_ACQUIRE);
}

static inline int64_t length_of(const VmBuffer *buffer)
{
    return __atomic_load_n(&buffer->length, __ATOMIC_RELAXED);
}

static inline bool is_outside(VmSlot index, int64_t length)
{
    return UNLIKELY(index.u - 1 >= (uint64_t)length);
}

// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity)
bool vm_run(VmThread *thread, const VmCode *code, VmSlot *frame)
{
    // clang-format off
#define ONE(name, ...) &&name,
#define WITH_CONSTANT(name, ...) &&name, &&name##_K,
#define WITH_POLL(name, ...) &&name, &&POLL_##name,
#define FOUR(name, ...) &&LOAD_##name, &&GET_##name, &&STORE_##name, &&SET_##name,
    static const void *const labels[VM_OPCODE_COUNT] = {
        VM_UNARY_OPERATIONS(ONE)
        VM_BINARY_OPERATIONS(WITH_CONSTANT)
        VM_FUSED_OPERATIONS(ONE)
        VM_DIVISIONS(ONE)
        VM_JUMPS(WITH_POLL)
        VM_ACCESSES(FOUR)
        VM_OTHER_OPERATIONS(ONE)
    };
    // clang-format on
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
    const VmInstruction *pc = code->start;

    // A call polls once its frame is in place, so that the arguments are the callee's roots.
#define ENTER()                                                              \
    if (UNLIKELY(POLL_IS_RAISED()) || UNLIKELY(frame > thread->stack_limit)) \
        goto enter_slowly;                                                   \
    GO_TO(pc)

    ENTER();

enter_slowly:
    vm_publish(thread, pc - 1, frame);
    if (frame > thread->stack_limit ? !vm_raise(thread, "StackOverflowError", NULL, 0)
                                    : !vm_poll(thread, thread->vm->options.polls <= VM_POLL_CALLS))
        goto fail;
    GO_TO(pc);

    // Arithmetic.

#define COMPUTE(label, member, value, ...)                \
    label : {                                             \
        __attribute__((unused)) const VmSlot __VA_ARGS__; \
        A.member = (value);                               \
        NEXT;                                             \
    }
#define UNARY(name, member, value) COMPUTE(name, member, value, b = B)
#define BINARY(name, member, value) \
    COMPUTE(name, member, value, b = B, c = C) COMPUTE(name##_K, member, value, b = B, c = K)
#define FUSED(name, member, value, ...) COMPUTE(name, member, value, b = B, c = C, d = D)
#define DIVISION(name, member, value, fails) \
    name : {                                 \
        const VmSlot b = B, c = C;           \
        if (UNLIKELY(fails))                 \
            goto divide_error;               \
        A.member = (value);                  \
        NEXT;                                \
    }
    VM_UNARY_OPERATIONS(UNARY)
    VM_BINARY_OPERATIONS(BINARY)
    VM_FUSED_OPERATIONS(FUSED)
    VM_DIVISIONS(DIVISION)

LITERAL:
    A = K;
    NEXT;
PICK:
    A = frame[((const uint16_t *)K.p)[B.i - 1]];
    NEXT;

    // Jumps, and the poll at a loop's back edge.

#define JUMP_IF(condition) \
    if (condition)         \
        GO_TO(pc->target); \
    NEXT;
#define JUMPS(name, condition)                                               \
    POLL_##name : if (UNLIKELY(POLL_IS_RAISED()))                            \
    {                                                                        \
        SLOWLY(vm_poll(thread, thread->vm->options.polls == VM_POLL_LOOPS)); \
        goto name;                                                           \
    }                                                                        \
    JUMP_IF(condition)                                                       \
    name:                                                                    \
    JUMP_IF(condition)
    VM_JUMPS(JUMPS)

POLL:
    if (UNLIKELY(POLL_IS_RAISED()))
        SLOWLY(vm_poll(thread, K.i || thread->vm->options.polls == VM_POLL_LOOPS));
    NEXT;
EVENT:
    PUBLISH();
    gc_emit(&thread->gc, (GcEventKind)K.i, B.p);
    NEXT;

    // Memory. A pointer from C need not be aligned.

#define ACCESSES(name, Type, member)                                      \
    typedef Type __attribute__((aligned(1), may_alias)) Stored##name;     \
    LOAD_##name : A.member = *(Stored##name *)((char *)B.p + K.i);        \
    NEXT;                                                                 \
    STORE_##name : *(Stored##name *)((char *)B.p + K.i) = (Type)C.member; \
    NEXT;                                                                 \
    GET_##name:                                                           \
    {                                                                     \
        const VmBuffer *buffer = buffer_of(B);                            \
        if (is_outside(C, length_of(buffer)))                             \
            goto bounds_error;                                            \
        A.member = ((Stored##name *)buffer->data)[C.i - 1];               \
        NEXT;                                                             \
    }                                                                     \
    SET_##name:                                                           \
    {                                                                     \
        const VmBuffer *buffer = buffer_of(B);                            \
        if (is_outside(C, length_of(buffer)))                             \
            goto bounds_error;                                            \
        ((Stored##name *)buffer->data)[C.i - 1] = (Type)D.member;         \
        NEXT;                                                             \
    }
    VM_ACCESSES(ACCESSES)

LOAD_REFERENCE:
    A.p = __atomic_load_n((void **)((char *)B.p + K.i), __ATOMIC_ACQUIRE);
    NEXT;
STORE_REFERENCE:
    gc_store(&thread->gc, D.p, (void **)((char *)B.p + K.i), C.p);
    NEXT;
GET_REFERENCE : {
    const VmBuffer *buffer = buffer_of(B);
    if (is_outside(C, length_of(buffer)))
        goto bounds_error;
    void *element = __atomic_load_n((void **)buffer->data + C.i - 1, __ATOMIC_ACQUIRE);
    if (UNLIKELY(!element))
        goto undefined_error;
    A.p = element;
    NEXT;
}
SET_REFERENCE : {
    const VmBuffer *buffer = buffer_of(B);
    if (is_outside(C, length_of(buffer)))
        goto bounds_error;
    gc_store(&thread->gc, buffer->owner, (void **)buffer->data + C.i - 1, D.p);
    NEXT;
}
CHECK_DEFINED:
    if (UNLIKELY(!B.p))
        goto undefined_error;
    NEXT;
LENGTH:
    A.i = length_of(buffer_of(B));
    NEXT;
ELEMENT:
    if (is_outside(C, length_of(B.p)))
        SLOWLY(vm_raise_bounds(thread, D.p, C.i));
    A.p = ((VmBuffer *)B.p)->data + (C.i - 1) * K.i;
    NEXT;
APPEND : {
    VmBuffer *buffer = buffer_of(B);
    int64_t length = length_of(buffer) + 1;
    if (UNLIKELY(length > buffer->capacity))
        SLOWLY(buffer = vm_reserve(thread, B.p, length));
    __atomic_store_n(&buffer->length, length, __ATOMIC_RELAXED);
    A.i = length;
    NEXT;
}
DROP_LAST : {
    VmBuffer *buffer = buffer_of(B);
    int64_t length = length_of(buffer) - 1;
    if (length >= 0) {
        __atomic_store_n(&buffer->length, length, __ATOMIC_RELAXED);
        for (int64_t i = 0; i < K.i; i++)
            __atomic_store_n((void **)buffer->data + length * K.i + i, NULL, __ATOMIC_RELAXED);
    }
    NEXT;
}
GET_BYTE:
    if (is_outside(C, ((VmString *)B.p)->length))
        goto bounds_error;
    A.u = (uint8_t)((VmString *)B.p)->bytes[C.i - 1];
    NEXT;
ATOMIC:
    A = vm_atomic((VmAtomic){K}, B.p, C, D);
    NEXT;
LOAD_GLOBAL : {
    const VmBinding *binding = K.p;
    void *value = __atomic_load_n(&binding->value, __ATOMIC_ACQUIRE);
    if (UNLIKELY(!value))
        SLOWLY(vm_raise_undefined(thread, binding->name));
    A.p = value;
    NEXT;
}
STORE_GLOBAL:
    __atomic_store_n(&((VmBinding *)K.p)->value, B.p, __ATOMIC_RELEASE);
    NEXT;

    // Objects.

HAS_TYPE:
    A.u = vm_type_of(B.p) == K.p;
    NEXT;
IS_A:
    A.u = vm_isa(thread->vm, B.p, K.p);
    NEXT;
IDENTICAL:
    A.u = B.p == C.p || vm_identical(thread->vm, B.p, C.p);
    NEXT;
BOX_BOOL:
    A.p = ((void **)K.p)[B.u & 1];
    NEXT;

#define ALLOCATE(words)                                                                        \
    {                                                                                          \
        VmType *type = K.p;                                                                    \
        VmSlot *object = gc_try_allocate(&thread->gc, &type->layout, type->size_class);        \
        if (UNLIKELY(!object))                                                                 \
            SLOWLY(object = words ? vm_box_word(thread, type, B) : vm_allocate(thread, type)); \
        else if (words > 0)                                                                    \
            object[0] = B;                                                                     \
        if (words > 1)                                                                         \
            object[1] = C;                                                                     \
        if (words > 2)                                                                         \
            object[2] = D;                                                                     \
        A.p = object;                                                                          \
        NEXT;                                                                                  \
    }
NEW:
    ALLOCATE(0)
NEW_1:
    ALLOCATE(1)
NEW_2:
    ALLOCATE(2)
NEW_3:
    ALLOCATE(3)

    // Calls.

CALL:
    frame += pc->b;
    frame[-1].p = (void *)pc;
    pc = pc->target;
    ENTER();
CALL_DYNAMIC : {
    const VmCode *adapter = vm_cached_adapter(K.p, &B);
    if (UNLIKELY(!adapter))
        SLOWLY(adapter = vm_find_adapter(thread, K.p, &B));
    frame += pc->b;
    frame[-1].p = (void *)pc;
    pc = adapter->start;
    ENTER();
}
CALL_NATIVE:
    SLOWLY(((VmNativeFunction *)K.p)(thread, &B));
    A = B;
    NEXT;
RETURN : {
    VmSlot result = B;
    pc = frame[-1].p;
    frame -= pc->b;
    A = result;
    NEXT;
}
RETURN_MANY:
    // The stores are volatile only to keep the compiler from calling memmove for two words.
    for (int64_t i = 0; i < K.i; i++)
        ((volatile VmSlot *)frame)[i].u = (&B)[i].u;
    pc = frame[-1].p;
    frame -= pc->b;
    NEXT;
RETURN_TO_C:
    // A short function publishes nothing, and then the next call from C need not wait for a store.
    if (vm_position(thread) != frame[-3].p || thread->frame != frame[-2].p)
        vm_publish(thread, frame[-3].p, frame[-2].p);
    return true;

    // Foreign calls. Neither entering an untagged one nor leaving it is a safepoint.

SYMBOL : {
    VmSymbol *symbol = K.p;
    if (UNLIKELY(!symbol->address))
        SLOWLY(symbol->resolve(thread, symbol));
    A.p = symbol->address;
    NEXT;
}

#define CALL_WITH_INTEGERS(tagged)                                               \
    {                                                                            \
        VmSymbol *symbol = K.p;                                                  \
        if (UNLIKELY(!symbol->address))                                          \
            SLOWLY(symbol->resolve(thread, symbol));                             \
        PUBLISH();                                                               \
        bool safe = vm_enter_c(thread, tagged);                                  \
        uint64_t result = ((VmIntegerFunction *)symbol->address)(B.u, C.u, D.u); \
        if (!vm_leave_c(thread, safe))                                           \
            goto fail;                                                           \
        A.u = result;                                                            \
        NEXT;                                                                    \
    }
CALL_C:
    CALL_WITH_INTEGERS(false)
CALL_C_SAFE:
    CALL_WITH_INTEGERS(true)

    // The site has data if the result is a float.
#define CALL_WITH_MIXED(tagged)                                                              \
    {                                                                                        \
        PUBLISH();                                                                           \
        bool safe = vm_enter_c(thread, tagged);                                              \
        VmMixed result = VM_CALL_LISTED(VmMixed, B.p, frame, (const uint16_t *)K.p);         \
        if (!vm_leave_c(thread, safe))                                                       \
            goto fail;                                                                       \
        A = pc->site->data ? (VmSlot){.f = result.floating} : (VmSlot){.u = result.integer}; \
        NEXT;                                                                                \
    }
CALL_C_PAIR:
    SLOWLY(vm_call_for_pair(thread, B.p, frame, K.p, pc->site->data, &A));
    NEXT;
CALL_C_MIXED:
    CALL_WITH_MIXED(false)
CALL_C_MIXED_SAFE:
    CALL_WITH_MIXED(true)

    // Errors.

THROW:
    SLOWLY((K.i ? vm_rethrow : vm_throw)(thread, B.p));
CATCH:
    A.p = thread->caught = thread->error;
    thread->error = NULL;
    thread->failure = VM_OK;
    NEXT;
divide_error:
    SLOWLY(vm_raise(thread, "DivideError", NULL, 0));
undefined_error:
    SLOWLY(vm_raise(thread, "UndefRefError", NULL, 0));
bounds_error:
    SLOWLY(vm_raise_bounds(thread, B.p, C.i));
fail:
    pc = vm_unwind(thread);
    if (!pc)
        return false;
    frame = thread->frame;
    GO_TO(pc);

ENTRY:
KEEP:
BRANCH:
UNREACHABLE:
    abort();
}

const void *const *vm_handlers(void)
{
    VmSlot labels;
    vm_run(NULL, NULL, &labels);
    return labels.p;
}
