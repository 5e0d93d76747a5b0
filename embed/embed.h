// What the parts of the public interface share.
//
// Each public function that touches the heap runs between `embed_enter` and `embed_leave`. Those
// make the thread GC-unsafe and then restore its state, and turn its failure into a status.
#pragma once

#include "embed/stillpoint.h"
#include "vm/object/native.h"

#include <pthread.h>

// What the interface keeps for a thread. A record outlives its thread and is then reused, so that a
// signal handler can walk the list with no lock.
typedef struct EmbedThread {
    _Atomic(VmThread *) thread; // NULL while the record is free.
    struct EmbedThread *next;
    char *message;
    sp_handle loan; // Keeps the thread's last result alive.
    int depth;      // Its calls that are under way.
} EmbedThread;

typedef struct EmbedSlot {
    void *object; // NULL while the slot is free.
    uint32_t generation, next_free;
} EmbedSlot;

struct sp_runtime {
    VmRuntime *vm;
    sp_options options;
    _Atomic(EmbedThread *) threads;
    _Atomic int interrupters;  // Calls of `sp_interrupt` under way. No thread is freed meanwhile.
    _Atomic(char *) assertion; // The message of the first one.

    // Its holder is GC-unsafe and reaches no safepoint, so a collector reads the slots freely.
    pthread_mutex_t slots_lock;
    EmbedSlot *slots;
    uint32_t slot_count, slot_capacity, first_free; // Slots are numbered from 1.
};

typedef struct EmbedCall {
    sp_runtime *runtime;
    VmThread *thread;
    EmbedThread *host;
    bool was_safe;
    sp_status status; // A failure of the interface's own, whose message is set.
} EmbedCall;

// calls.c
EmbedThread *embed_host(sp_runtime *runtime, VmThread *thread); // NULL without memory.
bool embed_enter(sp_runtime *runtime, EmbedCall *call);
sp_status embed_leave(EmbedCall *call);
sp_status embed_take_failure(EmbedCall *call);
bool embed_fail(EmbedCall *call, sp_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool embed_require(EmbedCall *call, const void *argument, const char *name);

// values.c. What returns NULL or false has failed the call.
void *embed_handle_object(EmbedCall *call, sp_handle handle);
bool embed_new_handle(EmbedCall *call, void *object, sp_handle *handle);
bool embed_free_handle(sp_runtime *runtime, sp_handle handle);
void embed_mark_handles(void *data, GcMarker *marker);
void *embed_import(EmbedCall *call, const sp_value *value);
bool embed_export(EmbedCall *call, void *object, sp_value *value); // May make a handle.
bool embed_lend(EmbedCall *call, void *object, sp_value *result);

// host_functions.c
extern const VmLayer embed_layer;

// events.c
void embed_observe(sp_runtime *runtime, GcOptions *gc);
