// The state of one runtime and of one thread in it, and how a thread fails.
#pragma once

#include "support/budget.h"
#include "support/table.h"
#include "vm/object/type.h"

// A place, and the call that it was inlined into.
typedef struct VmPlace {
    GcPlace place;
    const struct VmPlace *caller;
} VmPlace;

// Gives the innermost place outside the library among `place` and its callers, or NULL.
static inline const GcPlace *vm_user_place(const VmPlace *place)
{
    while (place && place->place.in_library)
        place = place->caller;
    return place ? &place->place : NULL;
}

// Keeps `count` objects alive and in place while C code holds them across a safepoint. Any may be
// NULL.
typedef struct VmRoots {
    void **objects;
    int count;
    struct VmRoots *previous;
} VmRoots;

enum {
    VM_POLL_INTERRUPT = GC_POLL_FIRST_CLIENT_BIT,
    VM_POLL_HALT = GC_POLL_FIRST_CLIENT_BIT << 1,
    VM_TRACE_CAPACITY = 128,
};

struct VmThread {
    union {
        GcMutator mutator;
        GcThread gc; // Its `position` is the instruction at which `frame` is suspended.
    };
    VmSlot *frame, *stack_limit;
    int *c_errno;
    int64_t saved_errno; // As the task's last foreign call left it.
    // Anything but VM_OK while C code runs means that a callback has failed, and that the failure
    // goes on when the enclosing foreign call returns.
    VmStatus failure;
    VmRuntime *vm;
    VmSlot *stack;
    char *c_stack_limit;
    bool c_stack_is_measured;
    VmRoots *roots;

    void *error; // What is being thrown.
    void *
        *sent_error; // Where another task leaves the error that an interrupt is to raise, or NULL.
    void *caught;    // What was caught last, for rethrow().
    // The frames that the error has left so far, innermost first. Only the first ones are kept.
    int trace_length;
    const VmPlace *trace[VM_TRACE_CAPACITY];

    const void *next_position; // See `vm_go_on_at`.
    int finalizer_holds;       // How often it has called GC.enable_finalizers(false).
    uint64_t random[4];        // For the library's rand. All zero until it is seeded.
    void *layer_state[VM_LARGEST_LAYER_COUNT];
};

// The types that C code names.
// clang-format off
#define VM_CORE_TYPES(X) \
    X(any) X(bottom) X(type) X(data_type) X(union_type) X(union_all) X(type_variable) X(vararg) \
    X(function) X(tuple) X(nothing) X(boolean) X(character) X(string) X(symbol) \
    X(int8) X(uint8) X(int16) X(uint16) X(int32) X(uint32) X(int64) X(uint64) X(float32) \
    X(float64) X(reference) X(pointer) X(raw_pointer) X(array) X(box) X(view) X(boxed)
// clang-format on

// A global name. The program and the library each have their own binding for a name.
typedef struct VmBinding {
    const char *name;
    bool in_library;
    enum { VM_UNDECLARED, VM_VARIABLE, VM_CONSTANT } kind;
    void *value;  // Code loads and stores it directly, and every collection visits it.
    VmType *type; // Of a variable.
    VmDependents dependents;
} VmBinding;

// What the lowest folders need from those above them. vm/load/open.c fills it in.
typedef struct VmUpcalls {
    void *(*call_library)(VmThread *thread, const char *name, void *const *arguments, int count);
    void (*stop_threads)(VmThread *thread);
    void (*print_name)(const VmRuntime *vm, FILE *out, const VmFamily *family);
    // These need the compiler's lock.
    VmBinding *(*library_binding)(VmRuntime *vm, const char *name);
    struct VmCode *(*adapter)(VmRuntime *vm, VmType *declared, VmType *signature, VmType *result);
    int (*slot_count)(VmRuntime *vm, VmType *type);
} VmUpcalls;

struct VmRuntime {
    GcHeap *heap;
    VmOptions options;
    VmUpcalls above;
    const struct VmLoader *loader;
    const struct VmOptimizer *optimizer; // NULL under --unoptimized.
    struct {
#define X(name) VmType *name;
        VM_CORE_TYPES(X)
#undef X
    } types;
    VmFamily *tuple_family, *named_tuple_family, *type_family, *array_family, *buffer_family;
    void *nothing, *booleans[2];
    struct VmBuffer *empty_buffer;

    // The compiler's lock guards all from here to the next blank line. Its holder reaches no
    // safepoint and runs no script, so a collection never sees these half changed.
    GcLock compiler_lock;
    Budget budget;
    Arena arena;
    Table symbols, literals, places, interned_types, distinct_wheres, closures, feedback;
    LIST_OF(VmType *) length_list; // The parameters 0, 1, 2..., as far as the longest tuple type.
    _Atomic(VmType **) lengths;    // The items of `length_list`, for readers without the lock.
    int32_t type_count;
    uint64_t world,
        definitions; // The changes to methods, and the program's definitions and closures.
    struct VmFrontEnd *front_end;
    LIST_OF(void **) roots;    // Every global, and the function of every callback.
    LIST_OF(void *) constants; // Every heap object whose address is built into code.
    VmThread *compiling_thread;
    struct VmCompiler *compiler;
    struct VmCode *folded; // Stands for folding and transient code, in lists of dependents.
    _Atomic(struct VmDynamicCall *) short_calls[16]; // From C, by their number of arguments.

    struct VmPool *pool;
    _Atomic VmStatus halt; // Why every thread is unwinding, or VM_OK.
    int exit_code;
    _Atomic bool has_exit_hooks;
    // Some code calls C, which may write, fork or end the process. So no output may be held back.
    _Atomic bool calls_c, has_regions;
    const char *refusal;
    _Atomic bool lost_error; // An error was printed because nothing could catch it.
    void *layer_state[VM_LARGEST_LAYER_COUNT];
};

static inline bool vm_observes(const VmRuntime *vm, GcEventKind kind)
{
    return vm->options.gc.observer.events & GC_EVENT_BIT(kind);
}

static inline bool vm_objects_move(const VmRuntime *vm)
{
    return vm->options.gc.collector == GC_COLLECTOR_MOVING;
}

static inline void vm_push_roots(VmThread *thread, VmRoots *roots, void *const *objects, int count)
{
    *roots = (VmRoots){(void **)objects, count, thread->roots};
    thread->roots = roots;
}

static inline void vm_pop_roots(VmThread *thread)
{
    thread->roots = thread->roots->previous;
}

// object.c. Reports an object that the runtime's own C code is using.
void vm_visit_pinned(GcMarker *marker, void *object);

static inline void vm_visit_roots(const VmRoots *roots, GcMarker *marker)
{
    for (; roots; roots = roots->previous)
        for (int i = 0; i < roots->count; i++)
            vm_visit_pinned(marker, roots->objects[i]);
}

// Taking it is a possible safepoint.
static inline void vm_lock_compiler(VmThread *thread)
{
    gc_lock(&thread->gc, &thread->vm->compiler_lock);
    thread->vm->compiling_thread = thread;
    budget_in_force = &thread->vm->budget;
}

static inline void vm_unlock_compiler(VmThread *thread)
{
    budget_in_force = NULL;
    gc_unlock(&thread->gc, &thread->vm->compiler_lock);
}

// limits.c. The first two take and release the compiler's lock. Code made in between may run once
// the second has returned true.
bool vm_begin_compiling(VmThread *thread);
bool vm_end_compiling(VmThread *thread);
// Unlocks the compiler. Only if that has passed a limit or run out of memory, it also fails.
bool vm_unlock_within_budget(VmThread *thread);
bool vm_measure_c_stack(VmThread *thread, const char *position);

static inline bool vm_c_stack_is_low(VmThread *thread)
{
    const char *position = __builtin_frame_address(0);
    return __builtin_expect(position < thread->c_stack_limit, 0) &&
           vm_measure_c_stack(thread, position);
}

// error.c. Each of these sets the thread's failure and returns false.
bool vm_throw(VmThread *thread, void *error);
bool vm_rethrow(VmThread *thread, void *error); // Keeps the backtrace of what was caught last.
bool vm_raise_undefined(VmThread *thread, const char *name);
// Throws `type(arguments...)`, where `type` is the library's. The arguments need no roots.
bool vm_raise(VmThread *thread, const char *type, void *const *arguments, int count);
// Throws `type(message)`, such as an "ArgumentError" or an "ErrorException".
bool vm_raise_message(VmThread *thread, const char *type, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool vm_raise_bounds(VmThread *thread, void *object, int64_t index);
bool vm_allocation_failed(VmThread *thread);
// Ends the whole program, past every `catch`.
bool vm_refuse(VmThread *thread, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool vm_halt(VmThread *thread, VmStatus reason);
// Trips the state assertion if the thread is in a manual safe region.
bool vm_may_work(VmThread *thread, const char *work);
