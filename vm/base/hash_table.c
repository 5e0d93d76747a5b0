// The probing behind Dict, whose layout dicts.jl describes. Keys are compared there, not here.
//
// Racing tasks may leave the two vectors in any state. So every probe ends after one round of the
// table, and an entry number is checked before it is used.
#include "vm/base/base.h"

// Users' hashes are often poor, such as a sum of two fields, so the bits are spread once more.
static size_t home_of(uint64_t hash, size_t size)
{
    return (size_t)((__uint128_t)(hash * 0x9e3779b97f4a7c15) * size >> 64);
}

// (slots, hashes, hash, entry or 0) -> the next entry with that hash after the given one, or 0
static bool table_find(VmThread *thread, VmSlot *slots)
{
    (void)thread;
    VmElements table = vm_elements(slots[0].p), hashes = vm_elements(slots[1].p);
    uint64_t hash = slots[2].u | 1, after = slots[3].u;
    size_t at = home_of(hash, table.count);
    slots[0].u = 0;
    for (size_t left = table.count; left; left--, at = (at + 1) & (table.count - 1)) {
        uint32_t entry = ((const uint32_t *)table.data)[at];
        if (!entry)
            break;
        // Entries with one hash lie in the order of their numbers, so a search always moves on.
        if (entry > after && entry <= hashes.count &&
            ((const uint64_t *)hashes.data)[entry - 1] == hash) {
            slots[0].u = entry;
            break;
        }
    }
    return true;
}

// (slots, hashes, first entry). Gives a slot to each entry from that one on.
static bool table_link(VmThread *thread, VmSlot *slots)
{
    VmElements table = vm_elements(slots[0].p), hashes = vm_elements(slots[1].p);
    uint32_t *entries = table.data;
    for (size_t i = slots[2].u - 1; i < hashes.count; i++) {
        size_t at = home_of(((const uint64_t *)hashes.data)[i], table.count), left = table.count;
        for (; left && entries[at]; left--)
            at = (at + 1) & (table.count - 1);
        if (!left || i >= UINT32_MAX)
            return vm_raise_message(thread, "ErrorException",
                                    "a Dict is too large, or two tasks changed it at once");
        entries[at] = (uint32_t)(i + 1);
    }
    return true;
}

const VmNative vm_hash_table_natives[] = {
    {"table_find", table_find},
    {"table_link", table_link},
    {NULL, NULL},
};
