// Memory that is freed all at once, and growable lists inside it.
#pragma once

#include "gc/poison.h"

#include <stddef.h>
#include <string.h>

typedef struct VmArena {
    struct VmArenaChunk *chunks;
    char *next, *end;
    size_t size; // Of all its chunks.
} VmArena;

// A zeroed VmArena is an empty one. Memory is aligned to 8 bytes.
void vm_arena_add_chunk(VmArena *arena, size_t needed);

// Under ASan, a poisoned gap follows each allocation.
static inline void *vm_arena_take(VmArena *arena, size_t wanted)
{
    size_t size = (wanted + (GC_ADDRESS_SANITIZER ? 15 : 7)) & ~(size_t)7;
    if (__builtin_expect(size >= (size_t)(arena->end - arena->next), 0))
        vm_arena_add_chunk(arena, size);
    GC_UNPOISON(arena->next, wanted);
    arena->next += size;
    return arena->next - size;
}

static inline void *vm_arena_allocate(VmArena *arena, size_t size)
{
    return memset(vm_arena_take(arena, size), 0, size);
}

static inline void *vm_arena_copy(VmArena *arena, const void *bytes, size_t size)
{
    void *copy = vm_arena_take(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *vm_arena_format(VmArena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void vm_arena_free(VmArena *arena);

#define VM_NEW(arena, Type, count) ((Type *)vm_arena_allocate(arena, sizeof(Type) * (count)))

#define VM_LIST(Type)        \
    struct {                 \
        Type *items;         \
        int count, capacity; \
    }

// Doubles a list's storage, and returns the new items.
void *vm_arena_grow(VmArena *arena, const void *items, int *capacity, size_t item_size);

#define VM_PUSH(arena, list, ...)                                                                 \
    do {                                                                                          \
        __typeof__(*(list).items) pushed_ = __VA_ARGS__;                                          \
        if ((list).count == (list).capacity)                                                      \
            (list).items = vm_arena_grow(arena, (list).items, &(list).capacity, sizeof(pushed_)); \
        (list).items[(list).count++] = pushed_;                                                   \
    } while (0)
