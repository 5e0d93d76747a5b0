// Sorting of numbers and strings in their natural order.
//
// Each sort works on a private copy and reaches no safepoint, so a racing task cannot upset it.
#include "vm/base/base.h"

#include <stdlib.h>
#include <string.h>

static const uint64_t SIGN = 1ULL << 63, NEGATIVE_NANS = (1ULL << 52) - 1;

// A key orders as an unsigned integer. The subtraction wraps negative NaNs round to the top.
static uint64_t key_of(uint64_t bits, bool is_float)
{
    return is_float ? (bits & SIGN ? ~bits : bits ^ SIGN) - NEGATIVE_NANS : bits ^ SIGN;
}

static uint64_t bits_of(uint64_t key, bool is_float)
{
    key += is_float ? NEGATIVE_NANS : 0;
    return is_float && !(key & SIGN) ? ~key : key ^ SIGN;
}

static void insertion_sort(uint64_t *keys, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        size_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

// Deals the keys into buckets by the highest bits in which they differ, then sorts each bucket.
static void radix_sort(uint64_t *keys, uint64_t *scratch, size_t count)
{
    enum { BITS = 8, BUCKETS = 1 << BITS, FEW = 48 };
    if (count <= FEW) {
        insertion_sort(keys, count);
        return;
    }
    uint64_t least = keys[0], greatest = keys[0];
    for (size_t i = 1; i < count; i++) {
        least = MIN(least, keys[i]);
        greatest = MAX(greatest, keys[i]);
    }
    if (least == greatest)
        return;
    int shift = MAX(64 - BITS - __builtin_clzll(greatest - least), 0);
    size_t ends[BUCKETS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        ends[((keys[i] - least) >> shift) + 1]++;
    for (size_t bucket = 1; bucket < BUCKETS; bucket++)
        ends[bucket] += ends[bucket - 1];
    for (size_t i = 0; i < count; i++)
        scratch[ends[(keys[i] - least) >> shift]++] = keys[i];
    memcpy(keys, scratch, count * sizeof *keys);
    for (size_t bucket = 0, start = 0; shift && bucket < BUCKETS; start = ends[bucket++])
        radix_sort(keys + start, scratch, ends[bucket] - start);
}

// (vector of Int64 or Float64, is_float)
static bool sort_numbers(VmThread *thread, VmSlot *slots)
{
    VmElements elements = vm_elements(slots[0].p);
    uint64_t *values = elements.data, *keys = calloc(2 * elements.count + 1, sizeof *keys);
    if (!keys)
        return vm_allocation_failed(thread);
    for (size_t i = 0; i < elements.count; i++)
        keys[i] = key_of(values[i], slots[1].i);
    radix_sort(keys, keys + elements.count, elements.count);
    for (size_t i = 0; i < elements.count; i++)
        values[i] = bits_of(keys[i], slots[1].i);
    free(keys);
    return true;
}

static int compare_strings(const void *first, const void *second)
{
    const VmString *a = *(void *const *)first, *b = *(void *const *)second;
    return vm_compare_text((VmText){a->bytes, (size_t)a->length},
                           (VmText){b->bytes, (size_t)b->length});
}

static bool sort_strings(VmThread *thread, VmSlot *slots)
{
    VmElements elements = vm_elements(slots[0].p);
    void **strings = elements.data, **sorted = calloc(elements.count + 1, sizeof *sorted);
    if (!sorted)
        return vm_allocation_failed(thread);
    bool defined = true;
    for (size_t i = 0; i < elements.count; i++) {
        sorted[i] = __atomic_load_n(&strings[i], __ATOMIC_ACQUIRE);
        defined &= sorted[i] != NULL;
    }
    if (defined)
        qsort(sorted, elements.count, sizeof *sorted, compare_strings);
    for (size_t i = 0; i < elements.count; i++)
        gc_store(&thread->gc, elements.owner, &strings[i], sorted[i]);
    free(sorted);
    return defined || vm_raise(thread, "UndefRefError", NULL, 0);
}

const VmNative vm_sort_natives[] = {
    {"sort_numbers", sort_numbers},
    {"sort_strings", sort_strings},
    {NULL, NULL},
};
