// A hash set of pointers in an arena. The caller says what a key is, and nothing is ever removed.
#pragma once

#include "vm/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct VmTable {
    struct VmTableEntry {
        uint64_t hash;
        void *item;
    } * entries;
    uint32_t count, capacity;
} VmTable;

typedef bool VmMatches(const void *item, const void *key);

void *vm_table_find(const VmTable *table, uint64_t hash, VmMatches *matches, const void *key);

// Returns where the item that `matches` `key` is kept. If that holds NULL, the caller stores the
// new item there before it uses the table again.
void **vm_table_place(VmArena *arena, VmTable *table, uint64_t hash, VmMatches *matches,
                      const void *key);

static inline uint64_t vm_hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ (hash >> 32);
}
