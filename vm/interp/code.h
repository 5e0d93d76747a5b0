// The interpreter's code, and the stack that it runs on. For the collector, the part that matters
// is VmSite: it is how the roots on a stack are found.
//
// Each function is compiled to an array of instructions. A running function has a frame, which is a
// row of slots on its thread's stack. A slot is 8 bytes, and holds one variable or temporary value.
//
//    ... | return | slots of a function | return | arguments, which begin the callee's slots ...
//                 ^ frame                        ^ frame + call->b
//
// `return` points at the caller's call instruction, which says how far back the caller's frame
// lies.
//
// A slot does not say what it holds, so the collector cannot tell a reference from an integer by
// looking. Instead, the compiler gives a site to each instruction at which a frame can be
// suspended: a call, a poll or an allocation. The site lists the slots that hold references which
// will be read again. Other runtimes call this a stack map. A variable that is past its last use is
// not listed, and so is no root. vm/specialize/liveness.c works those lists out.
#pragma once

#include "vm/interp/opcodes.h"
#include "vm/object/runtime.h"

typedef struct VmInstruction VmInstruction;

typedef struct VmSite {
    const VmPlace *place;         // The instruction's line in the source.
    const VmInstruction *handler; // Where an error goes, or NULL if it leaves the frame.
    const void *data;             // For a native, which is a function of the runtime's own, in C.
    uint16_t extent;              // The slots that the frame uses, with its outgoing arguments.
    // The length of `roots`. Its last `argument_roots` entries are the arguments of a call. Once
    // the callee is running, they are slots of its own frame, and its own site lists them.
    uint16_t root_count, argument_roots;
    // For the moving collector. The first `held_roots` entries are pinned for C. The
    // `operand_roots` come just before the arguments, and are what the instruction itself reads.
    uint16_t held_roots, operand_roots;
    GcPatch *poll;    // Used only by --stop=patch, and where --polls leaves a poll out.
    uint16_t roots[]; // The numbers of the slots that are roots.
} VmSite;

// `a` to `d` are usually numbers of slots, and `k` is a constant. opcodes.h says what each
// instruction does with them.
struct VmInstruction {
    const void *handler; // The address of the interpreter's code for this kind of instruction.
    uint16_t a, b;
    union {
        struct {
            uint16_t c, d;
        };
        int32_t n;
    };
    union {
        VmSlot k;
        const VmInstruction *target; // That of a call may be replaced while it runs.
    };
    const VmSite *site;
};

// What a handler does where its instruction polls. Each such instruction has all four handlers.
typedef enum VmPolling {
    VM_TESTS,     // It tests the poll word.
    VM_LOADS,     // It loads from the page that `--stop=trap` protects.
    VM_SKIPS,     // Nothing. The poll is a patch that is not armed.
    VM_CALLS_OUT, // It takes the slow path: the poll is an armed patch, or is being counted.
} VmPolling;

// Which operand of an instruction is the slot that the one before has written. THEN is for none.
typedef enum VmLink { VM_LINK_THEN, VM_LINK_B, VM_LINK_C, VM_LINK_D, VM_LINK_COUNT } VmLink;

static inline VmLink vm_link_of(const VmInstruction *at)
{
    uint16_t written = at[-1].a;
    return at->b == written   ? VM_LINK_B
           : at->c == written ? VM_LINK_C
           : at->d == written ? VM_LINK_D
                              : VM_LINK_THEN;
}

// The code of one function, compiled for one combination of argument types. The rest of this
// struct, and the next two, are the compiler's business.
//
// It may also be an adapter, which takes its arguments as `declared` says, knows that they have the
// exact types of `signature`, and calls the first of them.
typedef struct VmCode {
    // Better code may take its place, which `calls` are then aimed at. Frames finish on the old.
    _Atomic(const VmInstruction *) start;
    LIST_OF(VmInstruction *) calls;
    int refinements;
    _Atomic bool is_stale; // A definition has changed. No new call should use it.
    uintptr_t *keys;       // Of an adapter's boxed arguments.
    VmType *signature, *keywords, *declared, *result;
    VmType *inferred;                // What an adapter's call gives, if it returns.
    const struct CoreLambda *lambda; // NULL in an adapter.
    VmType **statics;
    VmDependents callers;
    struct VmCode *next_stale;
    struct VmInference *inference; // While it is being specialised.
    struct VmTransient *transient; // Of a statement that is freed once it has run.
} VmCode;

typedef struct VmTransient {
    Arena arena;
    LIST_OF(VmCode *) callees;
} VmTransient;

// A C function whose address is looked up once.
typedef struct VmSymbol {
    _Atomic(void *) address;
    bool (*resolve)(VmThread *thread, struct VmSymbol *symbol);
} VmSymbol;

typedef union VmAtomic {
    VmSlot packed;
    struct {
        uint32_t offset;
        uint8_t scalar;
        enum __attribute__((packed)) {
            VM_ATOMIC_LOAD,
            VM_ATOMIC_SWAP,
            VM_ATOMIC_ADD,
            VM_ATOMIC_CAS
        } action;
    };
} VmAtomic;

enum {
    VM_MOST_ARGUMENTS = 4096,
    VM_LARGEST_FRAME = UINT16_MAX,
    VM_STACK_SLOTS = 2 << 20,
    // Below a frame that C called: the suspended position, its frame, and `return`.
    VM_BOUNDARY_SLOTS = 3,
};

static inline int vm_length_of_code(const VmInstruction *start)
{
    return start[-1].n;
}

// Returns the instruction that the thread last published.
static inline const VmInstruction *vm_position(const VmThread *thread)
{
    return atomic_load_explicit(&thread->gc.position, memory_order_relaxed);
}

// Publishes where the thread is. The interpreter keeps its instruction and its frame in registers,
// where no other thread can see them. So it stores them here before anything that may collect, and
// before it calls C. The collector then starts from these two to find the thread's roots.
static inline void vm_publish(VmThread *thread, const VmInstruction *position, VmSlot *frame)
{
    thread->frame = frame;
    atomic_store_explicit(&thread->gc.position, position, memory_order_release);
}

// Returns the free space above the thread's innermost frame. C code puts the arguments for `vm_run`
// there, with no safepoint in between, and afterwards finds the result there.
static inline VmSlot *vm_next_frame(const VmThread *thread)
{
    return thread->frame + vm_position(thread)->site->extent + VM_BOUNDARY_SLOTS;
}

// A native returns this in order to have the interpreter go on at `position`, and not after the
// native's call. With NULL, `vm_run` returns false, and there is no failure.
static inline bool vm_go_on_at(VmThread *thread, const VmInstruction *position, VmSlot *frame)
{
    thread->next_position = position;
    if (position)
        thread->frame = frame;
    return false;
}

// dispatch_loop.c. With no code, it goes on where `vm_go_on_at` has said.
bool vm_run(VmThread *thread, const VmCode *code, VmSlot *frame);
const void *vm_handler(int number, VmPolling polling);   // The number of an opcode, or of a pair.
int vm_pair_of(int first, VmLink link, VmOpcode second); // Its number, or 0 if there is none.
VmOpcode vm_opcode_of(const VmInstruction *instruction);

// frames.c
extern const VmInstruction vm_outermost; // The position of a thread that runs no script.
// These two start from the innermost frame, which is suspended at `position`.
void vm_visit_frames(const VmInstruction *position, VmSlot *frame, GcMarker *marker);
int vm_places_of(const VmInstruction *position, VmSlot *frame, const GcPlace **places,
                 int capacity);
bool vm_has_c_between_frames(const VmThread *thread);
int vm_locate(const GcThread *thread, const GcPlace **places, int capacity);
// Finds the handler for the thread's failure, and publishes its frame. Returns NULL at the
// boundary to C, where it publishes the position from which C was called.
const VmInstruction *vm_unwind(VmThread *thread);

// poll.c
bool vm_poll(VmThread *thread, bool is_safepoint);
bool vm_poll_in_loop(VmThread *thread, bool is_explicit); // At the published instruction.
// For a call that found the poll word raised, or the stack full, once `frame` was in place.
bool vm_enter_slowly(VmThread *thread, const VmInstruction *start, VmSlot *frame);

// dynamic.c. The result is not rooted.
// values[0](values[1], ...). They need no roots.
void *vm_call(VmThread *thread, void *const *values, int count);
// The same as the last act of a native, which leaves no frame of C beneath the callee.
bool vm_call_in_place(VmThread *thread, VmSlot *slots, void *const *values, int count);
void *vm_library_value(VmThread *thread, const char *name);
void *vm_call_library(VmThread *thread, const char *name, void *const *arguments, int count);

// backtrace.c
// Clears a VM_ERROR, and returns its message and backtrace from malloc.
char *vm_describe_error(VmThread *thread);
void vm_print_trace(const VmThread *thread, FILE *out); // Of its last error.
// Prints and clears an error that has nowhere to go.
void vm_report_lost_error(VmThread *thread, const char *heading);

// listing.c
void vm_print_code(FILE *out, const VmCode *code);

// atomic.c
VmSlot vm_atomic(VmAtomic atomic, char *object, VmSlot first, VmSlot second);
