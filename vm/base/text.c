// Making, comparing, hashing and searching text.
//
// Strings never move and the arguments stay rooted, so their bytes may be held across an
// allocation.
#include "vm/base/base.h"

#include <string.h>

// A piece is three slots: a span, or else a scalar in the second and its kind in the third.
enum { PIECE_SLOTS = 3 };
enum { SIGNED = -1, UNSIGNED = -2, CHARACTER = -3, DOUBLE = -4, SINGLE = -5 };

typedef struct Piece {
    VmText text;
    char formatted[VM_LONGEST_NUMBER];
} Piece;

static size_t format(char *out, VmSlot value, int64_t kind)
{
    if (kind == CHARACTER)
        return vm_write_character(out, (uint32_t)value.u);
    if (kind == DOUBLE || kind == SINGLE)
        return vm_write_float(out, value.f, kind == SINGLE, false);
    bool negative = kind == SIGNED && value.i < 0;
    return vm_write_decimal(out, negative ? -value.u : value.u, negative);
}

// Gives their total length.
static size_t read_pieces(Piece *pieces, size_t count, const VmSlot *slots)
{
    size_t length = 0;
    for (Piece *piece = pieces; piece < pieces + count; piece++, slots += PIECE_SLOTS) {
        piece->text = slots[2].i >= 0 ? vm_span(slots)
                                      : (VmText){piece->formatted,
                                                 format(piece->formatted, slots[1], slots[2].i)};
        length += piece->text.length;
    }
    return length;
}

static void write_pieces(char *out, const Piece *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out = mempcpy(out, pieces[i].text.bytes, pieces[i].text.length);
}

// (count, pieces...)
static bool concatenate(VmThread *thread, VmSlot *slots)
{
    size_t count = slots[0].u;
    Piece pieces[count + 1];
    VmString *result = vm_new_string(thread, NULL, read_pieces(pieces, count, slots + 1));
    if (result)
        write_pieces(result->bytes, pieces, count);
    return vm_return(slots, result);
}

// (bytes, count, pieces...) -> how many bytes were added
static bool append_text(VmThread *thread, VmSlot *slots)
{
    size_t count = slots[1].u;
    Piece pieces[count + 1];
    size_t added = read_pieces(pieces, count, slots + 2), length = vm_elements(slots[0].p).count;
    VmBuffer *buffer = vm_reserve(thread, slots[0].p, (int64_t)(length + added));
    if (!buffer)
        return false;
    if (added) {
        write_pieces(buffer->data + length, pieces, count);
        __atomic_store_n(&buffer->length, (int64_t)(length + added), __ATOMIC_RELAXED);
    }
    slots[0].u = added;
    return true;
}

static bool text_of_bytes(VmThread *thread, VmSlot *slots)
{
    VmString *result = vm_new_string(thread, NULL, vm_elements(slots[0].p).count);
    // The allocation was a safepoint, so the vector is read again.
    VmElements bytes = vm_elements(slots[0].p);
    if (result)
        memcpy(result->bytes, bytes.data, MIN(bytes.count, (size_t)result->length));
    return vm_return(slots, result);
}

// (text, count)
static bool text_repeat(VmThread *thread, VmSlot *slots)
{
    VmText text = vm_span(slots);
    size_t length;
    if (__builtin_mul_overflow(text.length, slots[3].u, &length))
        return vm_allocation_failed(thread);
    VmString *result = vm_new_string(thread, NULL, length);
    if (result && length)
        memcpy(result->bytes, text.bytes, text.length);
    for (size_t done = text.length; result && done < length; done *= 2)
        memcpy(result->bytes + done, result->bytes, MIN(done, length - done));
    return vm_return(slots, result);
}

int vm_compare_text(VmText a, VmText b)
{
    int order = memcmp(a.bytes, b.bytes, MIN(a.length, b.length));
    return order ? (order > 0) - (order < 0) : (a.length > b.length) - (a.length < b.length);
}

static bool text_compare(VmThread *thread, VmSlot *slots)
{
    (void)thread;
    slots[0].i = vm_compare_text(vm_span(slots), vm_span(slots + 3));
    return true;
}

// memmem is linear, but takes long to set up. So the first few candidates are tried without it.
static const char *find(VmText text, VmText wanted)
{
    const char *at = text.bytes, *end = at + text.length;
    for (int tries = 0; wanted.length && tries < 8; tries++, at++) {
        at = memchr(at, wanted.bytes[0], (size_t)(end - at));
        if (!at || (size_t)(end - at) < wanted.length)
            return NULL;
        if (wanted.length == 1 || memcmp(at, wanted.bytes, wanted.length) == 0)
            return at;
    }
    return memmem(at, (size_t)(end - at), wanted.bytes, wanted.length);
}

// (text, first index, lowest) -> the next index whose byte is not from `lowest` to '~'
static bool text_skip_printable(VmThread *thread, VmSlot *slots)
{
    (void)thread;
    VmText text = vm_span(slots);
    size_t at = slots[3].u - 1;
    while (at < text.length && text.bytes[at] >= slots[4].i && text.bytes[at] <= '~')
        at++;
    slots[0].u = at + 1;
    return true;
}

// (text, piece, first index to try) -> the match's first index and the one after it, or (0, 0)
static bool text_find(VmThread *thread, VmSlot *slots)
{
    (void)thread;
    VmText text = vm_span(slots);
    Piece wanted;
    size_t length = read_pieces(&wanted, 1, slots + 3), skipped = slots[6].u - 1;
    const char *match = NULL;
    if (skipped <= text.length)
        match = find((VmText){text.bytes + skipped, text.length - skipped}, wanted.text);
    slots[0].i = match ? match - text.bytes + 1 : 0;
    slots[1].u = match ? slots[0].u + length : 0;
    return true;
}

// (text, wanted, last index that the match may cover) -> the match's first index, or 0
static bool text_find_last(VmThread *thread, VmSlot *slots)
{
    (void)thread;
    VmText text = vm_span(slots), wanted = vm_span(slots + 3);
    int64_t start = (int64_t)MIN(slots[6].u, text.length) - (int64_t)wanted.length;
    while (start >= 0 && memcmp(text.bytes + start, wanted.bytes, wanted.length) != 0)
        start--;
    slots[0].i = start < 0 ? 0 : start + 1;
    return true;
}

const VmNative vm_text_natives[] = {
    {"concatenate", concatenate},
    {"append_text", append_text},
    {"text_of_bytes", text_of_bytes},
    {"text_repeat", text_repeat},
    {"text_compare", text_compare},
    {"text_skip_printable", text_skip_printable},
    {"text_find", text_find},
    {"text_find_last", text_find_last},
    {NULL, NULL},
};
