// The language runtime, as the layers above use it.
#pragma once

#include "gc/gc.h"
#include "vm/lower/lower.h"

typedef struct VmRuntime VmRuntime;
typedef struct VmThread VmThread;

// Only VM_ERROR can be caught. The others end the program: every thread unwinds, and fails again
// at each poll until vm_resume.
typedef enum VmStatus {
    VM_OK,
    VM_ERROR,     // The thread's `error`.
    VM_REFUSED,   // The runtime's `refusal`.
    VM_EXITED,    // The runtime's `exit_code`.
    VM_ASSERTION, // The state assertion tripped, and its handler returned.
} VmStatus;

// What ffi/, cuda/ or embed/ adds to the language. Any member may be NULL.
typedef struct VmLayer {
    const struct VmNative *natives;
    const struct VmBuiltin *builtins;
    void (*compiled)(VmThread *thread); // After new code is made, with no lock held.
    void (*close)(VmRuntime *vm);
} VmLayer;

// A layer's index in VmOptions.layers and VmRuntime.layer_state.
enum { VM_LAYER_FOREIGN, VM_LAYER_CUDA, VM_LAYER_HOST, VM_LARGEST_LAYER_COUNT };

// The library's statements, sorted by name. scripts/index_library.py writes one.
typedef struct VmLibrary {
    const char *text; // Holds the names, the file names and the statements.
    const struct VmLibraryStatement {
        uint32_t name, file, start, length; // Offsets into `text`.
        uint16_t line;
        uint8_t kind, fewest, most; // Of a method's arguments. 255 is no limit.
        // Each family of types has one bit, from a hash of its name. A method can apply only if
        // each of its first arguments is a value or a type of a family in that argument's mask.
        uint64_t masks[3];
    } * statements;
    int count;
} VmLibrary;

typedef struct VmOptions {
    GcOptions gc;
    enum { VM_SAFE_TAGGED, VM_SAFE_ALWAYS, VM_SAFE_NEVER } gc_safe;
    enum { VM_POLL_LOOPS, VM_POLL_CALLS, VM_POLL_ALLOCATIONS } polls;
    int places;       // -t. At least 1.
    bool unoptimized; // No optional inlining or fusing, to test those against.
    const char *program_file;
    const char *const *arguments;
    int argument_count;
    const VmLibrary *library;
    const VmLayer *layers[VM_LARGEST_LAYER_COUNT];

    void *data; // For the hooks.
    // Runs GC-safe. `stream` is 1 or 2, and NULL bytes ask for a flush. Returns 0 or an errno.
    int (*write)(void *data, int stream, const char *bytes, size_t length);
    // Optional, and runs GC-safe. Gives the file to open for a library's name, or NULL.
    const char *(*locate_library)(void *data, const char *name);
    // Optional. The program is ending from some thread, while others may be stuck in C.
    void (*halted)(void *data, VmThread *thread, VmStatus reason);
    // Optional. Marks the host's handles while the world is stopped.
    void (*mark)(void *data, GcMarker *marker);
    // Optional. A thread's record is about to be freed.
    void (*released)(void *data, VmThread *thread);
} VmOptions;

// The calling thread becomes the main task's. Returns NULL if memory runs out.
VmRuntime *vm_open(const VmOptions *options);
// Ends the tasks that are left, and waits for their threads. Call it GC-safe.
void vm_close(VmRuntime *vm);

// The calling thread's record. A new thread is adopted, starts GC-safe, and is released when it
// exits. Returns NULL if memory runs out.
VmThread *vm_current_thread(VmRuntime *vm);

// The rest is called GC-unsafe. What returns NULL or false has set the thread's `failure`, which
// the caller passes on or resets to VM_OK. A result is not rooted.

// Runs each statement in turn, and gives the value of the last. A refusal of the text itself fails
// this thread alone, and sets `*incomplete`, if given, when more text could mend it.
void *vm_evaluate(VmThread *thread, const VmSource *source, bool *incomplete);
// values[0](values[1], ...). They need no roots.
void *vm_call(VmThread *thread, void *const *values, int count);
void *vm_library_value(VmThread *thread, const char *name);
void *vm_call_library(VmThread *thread, const char *name, void *const *arguments, int count);
// What the program sees under `name`. Raises UndefVarError.
void *vm_get_global(VmThread *thread, const char *name);
bool vm_set_global(VmThread *thread, const char *name, void *value, bool constant);
// Visits the program's globals and the library's names, under the compiler's lock.
void vm_each_name(VmThread *thread, void (*visit)(void *data, const char *name), void *data);
// Clears a VM_ERROR, and returns its message and backtrace from malloc.
char *vm_describe_error(VmThread *thread);
// Runs the program's atexit hooks and all finalizers.
void vm_finish(VmThread *thread);
// Lets scripts run again after one has ended the program.
void vm_resume(VmThread *thread);
// Raises InterruptException at the thread's next poll or wait. Safe in a signal handler.
void vm_interrupt(VmThread *thread);
