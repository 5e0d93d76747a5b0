// Memory that is freed all at once, and growable lists inside it.
#pragma once

#include <stddef.h>

typedef struct VmArena {
    struct VmArenaChunk *chunks;
    char *next, *end;
} VmArena;

// Returns zeroed memory, aligned to 8 bytes. A zeroed VmArena is an empty one.
void *vm_arena_allocate(VmArena *arena, size_t size);
void *vm_arena_copy(VmArena *arena, const void *bytes, size_t size);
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

#define VM_PUSH(arena, list, ...)                                                       \
    do {                                                                                \
        __typeof__(*(list).items) pushed_ = __VA_ARGS__;                                \
        if ((list).count == (list).capacity)                                            \
            (list).items =                                                              \
                vm_arena_grow(arena, (list).items, &(list).capacity, sizeof(pushed_)); \
        (list).items[(list).count++] = pushed_;                                         \
    } while (0)
