// From source text to the core language.
#pragma once

#include "support/arena.h"
#include "support/budget.h"
#include "vm/lower/core.h"

typedef struct VmSource {
    const char *file, *text;
    size_t length;
    int first_line;
    bool in_library;
    bool interactive; // The prompt's scope rules.
    Arena *arena;     // For the result. With none, it is kept for good.
} VmSource;

typedef struct VmImport {
    const char *name; // NULL if the whole module is used.
    const char *path;
    bool extensible;
} VmImport;

// What lowering needs from the runtime. It runs under the compiler's lock.
typedef struct VmFrontEnd {
    Arena *arena; // Lives as long as the runtime.
    const Budget *budget;
    void *data;
    const char *(*intern)(void *data, const char *text, size_t length);
    // Gives the library's `index`th statement that defines `name`, such as "push!", "GC.gc" or
    // "@lock", or returns false.
    bool (*library_source)(void *data, const char *name, int index, VmSource *source);
    bool (*library_has)(void *data, const char *name); // Also true of what C defines.
    bool (*program_has)(void *data, const char *name); // Earlier code declared this global.

    // What one source leaves for the next. It is lowering's own, and starts as zeroes.
    LIST_OF(VmImport) imports;
    int hidden_count;      // Of anonymous functions and of captures kept in globals.
    bool chains_are_calls; // The program defines `+` or `*` for more than two operands.
    bool takes_dimensions; // One of its signatures mentions `dims`.
} VmFrontEnd;

typedef struct VmLowered {
    int count;
    const CoreLambda **statements; // To be specialised and run one after another.
    const char *refusal;           // The whole message, with place and source line, or NULL.
    bool incomplete;               // It was refused only because the text ended too early.
} VmLowered;

// A library statement gives lambdas that the runtime folds and never runs: each body is a
// CORE_DEFINE, a CORE_BLOCK of them that may end in `nothing`, or a call of `_define_constant`.
VmLowered vm_lower(VmFrontEnd *front_end, const VmSource *source);

// Whether real Julia exports this name from Base or Core.
bool vm_julia_exports(const char *name);

// Gives a file's text, which the caller frees; or NULL, with the reason in errno.
char *vm_read_source(const char *path, size_t *length);

// The short name that `using` or `import` has given to the library's `path`, or NULL.
const char *vm_imported_name(const VmFrontEnd *front_end, const char *path);
