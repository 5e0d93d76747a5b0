// Julia 1.12's insides, on a 64-bit machine. Nothing else in the project depends on them.
#include "lab/watch/julia.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

// The parts of `jl_tls_states_t` that are read, at their offsets in julia_threads.h.
struct JuliaThread {
    int16_t number; // From 0.
    char skipped_a[14];
    const char *safepoint;
    char skipped_b[1];
    _Atomic int8_t state;
    char skipped_c[2];
    int16_t in_finalizer;
    int32_t finalizers_inhibited;
    char skipped_d[3772];
    _Atomic uint64_t small_objects, big_objects;
};

_Static_assert(offsetof(JuliaThread, state) == 25 && offsetof(JuliaThread, in_finalizer) == 28 &&
                   offsetof(JuliaThread, finalizers_inhibited) == 32 &&
                   offsetof(JuliaThread, small_objects) == 3808,
               "the offsets are Julia's");

enum { JULIA_UNSAFE, JULIA_WAITING, JULIA_SAFE };

// `jl_frame_t`.
typedef struct JuliaFrame {
    char *function, *file;
    int line;
    void *code_instance;
    int is_c, is_inlined;
} JuliaFrame;

#define JULIA_FUNCTIONS(X)                                      \
    X(int, jl_ver_major, void)                                  \
    X(int, jl_ver_minor, void)                                  \
    X(int, jl_ver_patch, void)                                  \
    X(void *, jl_get_pgcstack, void)                            \
    X(JuliaThread *, jl_get_ptls_states, void)                  \
    X(int16_t, jl_threadid, void)                               \
    X(int8_t, jl_gc_safe_enter, void)                           \
    X(void, jl_gc_safe_leave, int8_t)                           \
    X(int, jl_gc_get_finalizers_inhibited, JuliaThread *)       \
    X(int, jl_getFunctionInfo, JuliaFrame **, size_t, int, int) \
    X(void *, jl_get_abi_converter, void *, void *, void *, void *)

static struct {
#define X(Result, name, ...) Result (*name)(__VA_ARGS__);
    JULIA_FUNCTIONS(X)
#undef X
    _Atomic size_t *world;
} julia;

static const char *first_safepoint;
static void (*callback_hook)(void);

JuliaPresence lab_julia_find(const char **version)
{
    const char *(*version_of)(void) = dlsym(RTLD_DEFAULT, "jl_ver_string");
    if (!version_of)
        return JULIA_ABSENT;
    *version = version_of();
    bool found = (julia.world = dlsym(RTLD_DEFAULT, "jl_world_counter")) && sizeof(void *) == 8;
#define X(Result, name, ...) found &= (julia.name = dlsym(RTLD_NEXT, #name)) != NULL;
    JULIA_FUNCTIONS(X)
#undef X
    return found && julia.jl_ver_major() == 1 && julia.jl_ver_minor() == 12 ? JULIA_KNOWN
                                                                            : JULIA_UNKNOWN_VERSION;
}

bool lab_julia_is_as_expected(JuliaThread *thread)
{
    int8_t before = thread->state, told = julia.jl_gc_safe_enter(), during = thread->state;
    julia.jl_gc_safe_leave(told);
    thread->finalizers_inhibited++;
    int inhibited = julia.jl_gc_get_finalizers_inhibited(thread);
    thread->finalizers_inhibited--;
    first_safepoint = thread->safepoint;
    return told == before && during == JULIA_SAFE && thread->state == before &&
           inhibited == thread->finalizers_inhibited + 1 && thread->number == julia.jl_threadid() &&
           !thread->in_finalizer && first_safepoint &&
           (uintptr_t)first_safepoint % (uintptr_t)getpagesize() == 0;
}

JuliaThread *lab_julia_thread(void)
{
    return julia.jl_get_pgcstack() ? julia.jl_get_ptls_states() : NULL;
}

uint32_t lab_julia_id(const JuliaThread *thread)
{
    return (uint32_t)thread->number + 1;
}

// The collector's own helper threads have further states, and are never waited for.
GcState lab_julia_state(const JuliaThread *thread)
{
    int8_t state = thread->state;
    return state == JULIA_UNSAFE ? GC_UNSAFE : state == JULIA_WAITING ? GC_PARKED : GC_SAFE;
}

bool lab_julia_is_finalizing(const JuliaThread *thread)
{
    return thread->in_finalizer;
}

bool lab_julia_defers_finalizers(const JuliaThread *thread)
{
    return thread->in_finalizer || thread->finalizers_inhibited;
}

uint64_t lab_julia_allocations(const JuliaThread *thread)
{
    return thread->small_objects + thread->big_objects;
}

bool lab_julia_is_own_library(const char *file)
{
    static const char *const names[] = {"libjulia", "libLLVM", "libunwind", "libgcc_s"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++)
        if (strncmp(file, names[index], strlen(names[index])) == 0)
            return true;
    return false;
}

// The first thread's page also serves interrupts. The next is for collections alone.
bool lab_julia_is_safepoint_page(const void *address)
{
    return first_safepoint && address == first_safepoint + getpagesize();
}

// Base's files have no folder, and the standard library's are where Julia was built.
static bool is_in_library(const char *file)
{
    return strstr(file, "/stdlib/v1.") || (*file != '/' && strcmp(file, "none") != 0);
}

int lab_julia_places(const void *instruction, GcPlace *places, int capacity)
{
    JuliaFrame *frames = NULL;
    int frame_count = julia.jl_getFunctionInfo(&frames, (size_t)instruction, true, false),
        count = 0;
    for (const JuliaFrame *frame = frames; frame < frames + frame_count; frame++) {
        if (!frame->is_c && frame->file && frame->line > 0 && count < capacity) {
            places[count++] = (GcPlace){frame->file, frame->function, frame->line,
                                        .in_library = is_in_library(frame->file)};
        } else {
            free(frame->function);
            free(frame->file);
        }
    }
    free(frames);
    return count;
}

// A @cfunction asks for its target whenever the world that it remembers is not the current one.
// Setting a high bit in what it remembers makes it ask on every call, which is then answered here.
// Only releases that are known to pass that word get this; others show just their first call.
LAB_WRAPPER void *jl_get_abi_converter(void *task, _Atomic(void *) *target, _Atomic size_t *world,
                                       void *data)
{
    const size_t disguise = (size_t)1 << 63;
    if (!julia.jl_get_abi_converter)
        julia.jl_get_abi_converter = dlsym(RTLD_NEXT, "jl_get_abi_converter");
    if (callback_hook)
        callback_hook();
    if (!callback_hook || julia.jl_ver_patch() > 5)
        return julia.jl_get_abi_converter(task, target, world, data);
    if (*world == (*julia.world | disguise))
        return *target;
    void *converter = julia.jl_get_abi_converter(task, target, world, data);
    atomic_fetch_or(world, disguise);
    return converter;
}

void lab_julia_on_callback(void (*hook)(void))
{
    callback_hook = hook;
}
