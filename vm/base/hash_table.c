// The hash of text, and the probing behind Dict. Its keys are compared in dicts.jl, not here.
//
// The table's size is a power of two. A slot is 0 while it is free. Otherwise its low bits, those
// of `size - 1`, hold an entry's number, and the others a tag from that entry's hash. So a search
// seldom looks at an entry in vain. A deleted entry leaves its slot with all bits set.
//
// Racing tasks may leave the table in any state, so every probe ends after one round of it.
#include "vm/base/base.h"

#include <string.h>

static const uint64_t GOLDEN_RATIO = 0x9e3779b97f4a7c15;
static const uint32_t DELETED = UINT32_MAX;

static uint64_t fold_product(uint64_t x)
{
    __uint128_t product = (__uint128_t)x * GOLDEN_RATIO;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_text(VmText text, uint64_t seed)
{
    uint64_t hash = seed + text.length, word;
    size_t i = 0;
    for (; text.length - i >= sizeof word; i += sizeof word) {
        memcpy(&word, text.bytes + i, sizeof word);
        hash = fold_product(hash ^ word);
    }
    const uint8_t *rest = (const uint8_t *)text.bytes + i;
    size_t count = text.length - i;
    // Overlapping loads cover the rest with no loop, whose end would be hard to predict.
    uint32_t first = 0, last = 0;
    if (count >= sizeof first) {
        memcpy(&first, rest, sizeof first);
        memcpy(&last, rest + count - sizeof last, sizeof last);
    } else if (count) {
        first = rest[0] | rest[count / 2] << 8 | rest[count - 1] << 16;
    }
    return fold_product(fold_product(hash) ^ first ^ (uint64_t)last << 32);
}

// (text, seed)
static bool text_hash(VmThread *thread, VmSlot *slots)
{
    (void)thread;
    slots[0].u = hash_text(vm_span(slots), slots[3].u);
    return true;
}

typedef struct Probe {
    uint32_t *slots, mask, at, tag;
} Probe;

// Users' hashes are often poor, such as a sum of two fields, so the bits are spread once more.
static inline Probe start_probe(const VmVector *vector, uint64_t hash)
{
    VmElements table = vm_elements(vector);
    uint64_t spread = (hash | 1) * GOLDEN_RATIO;
    uint32_t mask = (uint32_t)table.count - 1;
    return (Probe){table.data, mask, (uint32_t)((spread >> 32) * table.count >> 32),
                   (uint32_t)spread & ~mask};
}

// The first slot that is free, or that has the tag and an entry past `after`. NULL if none is.
// Slots are never used twice, so those before an entry's own hold only earlier entries.
static inline uint32_t *find_slot(Probe probe, uint32_t after)
{
    for (uint32_t step = 0; step <= probe.mask; step++) {
        uint32_t *slot = &probe.slots[(probe.at + step) & probe.mask], entry = *slot ^ probe.tag;
        if ((entry > after && entry < probe.mask) || !*slot)
            return slot;
    }
    return NULL;
}

// (slots, hash, entry or 0) -> the next entry after that one which may have the hash, or 0
static bool table_find(VmThread *thread, VmSlot *slots)
{
    (void)thread;
    Probe probe = start_probe(slots[0].p, slots[1].u);
    const uint32_t *slot = find_slot(probe, (uint32_t)slots[2].u);
    slots[0].u = slot ? *slot & probe.mask : 0;
    return true;
}

// (slots, string, seed) -> the first entry that may be that string's, or 0
static bool table_find_string(VmThread *thread, VmSlot *slots)
{
    const VmString *string = slots[1].p;
    slots[1].u = hash_text((VmText){string->bytes, (size_t)string->length}, slots[2].u);
    slots[2].u = 0;
    return table_find(thread, slots);
}

// (slots, hashes, first entry). Gives a slot to each entry from that one on.
static bool table_link(VmThread *thread, VmSlot *slots)
{
    VmElements hashes = vm_elements(slots[1].p);
    for (size_t i = slots[2].u - 1; i < hashes.count; i++) {
        Probe probe = start_probe(slots[0].p, ((const uint64_t *)hashes.data)[i]);
        uint32_t *slot = find_slot(probe, probe.mask);
        if (!slot || i + 1 >= probe.mask)
            return vm_raise_message(thread, "ErrorException", "a Dict's table is full");
        *slot = probe.tag | (uint32_t)(i + 1);
    }
    return true;
}

// (slots, hash, entry)
static bool table_unlink(VmThread *thread, VmSlot *slots)
{
    (void)thread;
    uint32_t *slot = find_slot(start_probe(slots[0].p, slots[1].u), (uint32_t)slots[2].u - 1);
    if (slot)
        *slot = DELETED;
    return true;
}

const VmNative vm_hash_table_natives[] = {
    {"text_hash", text_hash},
    {"table_find", table_find},
    {"table_find_string", table_find_string},
    {"table_link", table_link},
    {"table_unlink", table_unlink},
    {NULL, NULL},
};
