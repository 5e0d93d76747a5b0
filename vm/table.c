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

void **vm_table_place(VmArena *arena, VmTable *table, uint64_t hash,
                      bool (*matches)(const void *item, const void *key), const void *key)
{
    if (table->count * 4 >= table->capacity * 3)
        grow(arena, table);
    for (uint64_t index = hash;; index++) {
        struct VmTableEntry *entry = &table->entries[index & (table->capacity - 1)];
        if (!entry->item) {
            entry->hash = hash;
            table->count++;
            return &entry->item;
        }
        if (entry->hash == hash && matches(entry->item, key))
            return &entry->item;
    }
}
