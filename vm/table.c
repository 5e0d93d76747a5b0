#include "vm/table.h"

static void grow(VmArena *arena, VmTable *table)
{
    uint32_t capacity = table->capacity ? table->capacity * 4 : 128;
    struct VmTableEntry *entries = VM_NEW(arena, struct VmTableEntry, capacity);
    for (uint32_t old = 0; old < table->capacity; old++) {
        if (!table->entries[old].item)
            continue;
        uint64_t index = table->entries[old].hash;
        while (entries[index & (capacity - 1)].item)
            index++;
        entries[index & (capacity - 1)] = table->entries[old];
    }
    table->entries = entries;
    table->capacity = capacity;
}

// The key's entry, or else the empty one that it would take.
static inline struct VmTableEntry *probe(const VmTable *table, uint64_t hash, VmMatches *matches,
                                         const void *key)
{
    for (uint64_t index = hash;; index++) {
        struct VmTableEntry *entry = &table->entries[index & (table->capacity - 1)];
        if (!entry->item || (entry->hash == hash && matches(entry->item, key)))
            return entry;
    }
}

void *vm_table_find(const VmTable *table, uint64_t hash, VmMatches *matches, const void *key)
{
    return table->count ? probe(table, hash, matches, key)->item : NULL;
}

void **vm_table_place(VmArena *arena, VmTable *table, uint64_t hash, VmMatches *matches,
                      const void *key)
{
    if (table->count * 4 >= table->capacity * 3)
        grow(arena, table);
    struct VmTableEntry *entry = probe(table, hash, matches, key);
    table->count += !entry->item;
    entry->hash = hash;
    return &entry->item;
}
