#include "vm/arena.h"

#include "vm/budget.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CHUNK = 4096, LARGEST_CHUNK = 1 << 20 };

struct VmArenaChunk {
    struct VmArenaChunk *previous;
    size_t size;
    char bytes[];
};

// Chunks double, so that a small arena stays small and a large one makes few calls to malloc.
void vm_arena_add_chunk(VmArena *arena, size_t needed)
{
    size_t size = arena->chunks ? arena->chunks->size * 2 : SMALLEST_CHUNK;
    if (size > LARGEST_CHUNK)
        size = LARGEST_CHUNK;
    if (size < needed)
        size = needed;
    struct VmArenaChunk *chunk;
    while (!(chunk = malloc(sizeof *chunk + size)))
        vm_draw_on_reserve();
    *chunk = (struct VmArenaChunk){arena->chunks, size};
    *arena = (VmArena){chunk, chunk->bytes, chunk->bytes + size, arena->size + size};
    GC_POISON(chunk->bytes, size);
}

char *vm_arena_format(VmArena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = vm_arena_allocate(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void *vm_arena_grow(VmArena *arena, const void *items, int *capacity, size_t item_size)
{
    size_t used = item_size * (size_t)*capacity;
    *capacity = *capacity ? *capacity * 2 : 4;
    void *larger = vm_arena_take(arena, item_size * (size_t)*capacity);
    return used ? memcpy(larger, items, used) : larger;
}

void vm_arena_free(VmArena *arena)
{
    while (arena->chunks) {
        struct VmArenaChunk *previous = arena->chunks->previous;
        free(arena->chunks);
        arena->chunks = previous;
    }
    *arena = (VmArena){0};
}
