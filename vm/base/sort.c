// Stable sorting by numbers and by strings, in their natural order.
//
// Each sort works on a private copy and reaches no safepoint, so a racing task cannot upset it.
#include "vm/base/base.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Item {
    uint64_t key;
    VmSlot value;
} Item;

static void insertion_sort(Item *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        Item item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

// Deals the items into buckets by the highest bits in which their keys differ, then sorts each.
static void radix_sort(Item *items, Item *scratch, size_t count)
{
    enum { BITS = 8, BUCKETS = 1 << BITS, FEW = 32 };
    if (count <= FEW) {
        insertion_sort(items, count);
        return;
    }
    uint64_t least = UINT64_MAX, greatest = 0;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, items[i].key);
        greatest = MAX(greatest, items[i].key);
    }
    if (least == greatest)
        return;
    int shift = MAX(64 - BITS - __builtin_clzll(greatest - least), 0);
    size_t ends[BUCKETS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        ends[((items[i].key - least) >> shift) + 1]++;
    for (size_t bucket = 1; bucket < BUCKETS; bucket++)
        ends[bucket] += ends[bucket - 1];
    for (size_t i = 0; i < count; i++)
        scratch[ends[(items[i].key - least) >> shift]++] = items[i];
    memcpy(items, scratch, count * sizeof *items);
    for (size_t bucket = 0, start = 0; shift && bucket < BUCKETS; start = ends[bucket++])
        radix_sort(items + start, scratch, ends[bucket] - start);
}

// An unsigned integer that is ordered as `isless` orders the number.
static uint64_t key_of(VmSlot number, bool is_float)
{
    if (is_float && isnan(number.f))
        return UINT64_MAX;
    return is_float && number.i < 0 ? ~number.u : number.u ^ 1ULL << 63;
}

// (values, keys, whether the keys are floats, reversed). Each vector is of Int64 or Float64.
static bool sort_by_numbers(VmThread *thread, VmSlot *slots)
{
    VmElements values = vm_elements(slots[0].p), keys = vm_elements(slots[1].p);
    size_t count = MIN(values.count, keys.count);
    Item *items = malloc((2 * count + 1) * sizeof *items);
    if (!items)
        return vm_allocation_failed(thread);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = key_of(((VmSlot *)keys.data)[i], slots[2].i);
        items[i] = (Item){slots[3].i ? ~key : key, ((VmSlot *)values.data)[i]};
    }
    radix_sort(items, items + count, count);
    for (size_t i = 0; i < count; i++)
        ((VmSlot *)values.data)[i] = items[i].value;
    free(items);
    return true;
}

static int compare_strings(const void *first, const void *second)
{
    const VmString *a = ((const Item *)first)->value.p, *b = ((const Item *)second)->value.p;
    return vm_compare_text((VmText){a->bytes, (size_t)a->length},
                           (VmText){b->bytes, (size_t)b->length});
}

// The first eight bytes are the key, and only strings that share them are compared.
static bool sort_strings(VmThread *thread, VmSlot *slots)
{
    VmElements elements = vm_elements(slots[0].p);
    void **strings = elements.data;
    Item *items = malloc((2 * elements.count + 1) * sizeof *items);
    if (!items)
        return vm_allocation_failed(thread);
    for (size_t i = 0; i < elements.count; i++) {
        VmString *string = __atomic_load_n(&strings[i], __ATOMIC_ACQUIRE);
        if (!string) {
            free(items);
            return vm_raise(thread, "UndefRefError", NULL, 0);
        }
        uint64_t start = 0;
        memcpy(&start, string->bytes, MIN((size_t)string->length, sizeof start));
        items[i] = (Item){be64toh(start), {.p = string}};
    }
    radix_sort(items, items + elements.count, elements.count);
    for (size_t start = 0, end = 1; start < elements.count; start = end++) {
        while (end < elements.count && items[end].key == items[start].key)
            end++;
        qsort(items + start, end - start, sizeof *items, compare_strings);
    }
    for (size_t i = 0; i < elements.count; i++)
        gc_store(&thread->gc, elements.owner, &strings[i], items[i].value.p);
    free(items);
    return true;
}

const VmNative vm_sort_natives[] = {
    {"sort_by_numbers", sort_by_numbers},
    {"sort_strings", sort_strings},
    {NULL, NULL},
};
