// Making, comparing and searching text.
//
// A native's arguments are rooted and pinned, so their bytes may be held across an allocation.
#include "support/decimal.h"
#include "vm/base/base.h"

#include <string.h>

// A piece is three slots: a span, or else a scalar in the second and its kind in the third.
enum { PIECE_SLOTS = 3 };
enum { SIGNED = -1, UNSIGNED = -2, CHARACTER = -3, DOUBLE = -4, SINGLE = -5 };

typedef struct Piece {
    VmText text;
    char formatted[LONGEST_NUMBER];
} Piece;

static size_t format(char *out, VmSlot value, int64_t kind)
{
    if (kind == CHARACTER)
        return vm_write_character(out, (uint32_t)value.u);
    if (kind == DOUBLE || kind == SINGLE)
        return format_float(out, value.f, kind == SINGLE, false);
    bool negative = kind == SIGNED && value.i < 0;
    return format_decimal(out, negative ? -value.u : value.u, negative);
}

// Gives their total length.
static inline size_t read_pieces(Piece *pieces, size_t count, const VmSlot *slots)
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

// Gives the end of what it has written. Many pieces are one byte, which is not worth a call.
static inline char *put(char *out, VmText text)
{
    if (text.length == 1)
        *out = *text.bytes;
    return text.length > 1 ? mempcpy(out, text.bytes, text.length) : out + text.length;
}

static void write_pieces(char *out, const Piece *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out = put(out, pieces[i].text);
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

// Gives the text of a vector's element. `kind` is SIGNED or CHARACTER, or else the number of words
// in an element: a string has one, and a span three. An undefined element gives no bytes.
static inline VmText element_text(char *scratch, const VmSlot *data, size_t index, int64_t kind)
{
    if (kind < 0) {
        VmSlot value = {.u = kind == SIGNED ? data[index].u : ((const uint32_t *)data)[index]};
        return (VmText){scratch, format(scratch, value, kind)};
    }
    const VmSlot *words = data + index * (size_t)kind;
    VmString *string = __atomic_load_n(&words->p, __ATOMIC_ACQUIRE);
    return !string     ? (VmText){0}
           : kind == 1 ? (VmText){string->bytes, (size_t)string->length}
                       : vm_span((VmSlot[]){{.p = string}, words[1], words[2]});
}

// (vector, kind, delimiter). One round measures, and the next writes. Another task may change the
// vector in between, so the second round checks that each element still fits.
static bool text_join(VmThread *thread, VmSlot *slots)
{
    Piece delimiter;
    char scratch[LONGEST_NUMBER];
    size_t between = read_pieces(&delimiter, 1, slots + 2), length = 0;
    VmElements elements = vm_elements(slots[0].p);
    for (size_t i = 0; i < elements.count; i++) {
        VmText text = element_text(scratch, elements.data, i, slots[1].i);
        if (!text.bytes)
            return vm_raise(thread, "UndefRefError", NULL, 0);
        length += text.length + (i ? between : 0);
    }
    VmString *result = vm_new_string(thread, NULL, length);
    elements = vm_elements(slots[0].p);
    for (size_t i = 0, at = 0; result && i < elements.count; i++) {
        VmText text = element_text(scratch, elements.data, i, slots[1].i);
        if (text.length + (i ? between : 0) > length - at)
            break;
        char *out = put(result->bytes + at, i ? delimiter.text : (VmText){0});
        at = (size_t)(put(out, text) - result->bytes);
    }
    return vm_return(slots, result);
}

// At most `most` bytes of a vector, after the first `offset`.
static VmText bytes_in(const VmVector *vector, size_t offset, size_t most)
{
    VmElements bytes = vm_elements(vector);
    offset = MIN(offset, bytes.count);
    return (VmText){(char *)bytes.data + offset, MIN(most, bytes.count - offset)};
}

// (bytes, offset, most)
static bool text_of_bytes(VmThread *thread, VmSlot *slots)
{
    size_t length = bytes_in(slots[0].p, slots[1].u, slots[2].u).length;
    VmString *result = vm_new_string(thread, NULL, length);
    // The allocation was a safepoint, so the vector is read again.
    VmText text = bytes_in(slots[0].p, slots[1].u, length);
    if (result)
        memcpy(result->bytes, text.bytes, text.length);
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

VM_QUICK(text_compare)
{
    return (uint64_t)vm_compare_text(VM_GIVEN_SPAN(0), VM_GIVEN_SPAN(3));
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

// Gives the first ASCII space in a text of ASCII, or NULL. It passes over eight letters at once.
static const char *find_space(VmText text)
{
    const uint64_t ones = 0x0101010101010101;
    for (size_t at = 0; at < text.length; at++) {
        uint64_t word, low = 0;
        for (; !low && at + sizeof word < text.length; at += low ? __builtin_ctzll(low) / 8 : 8) {
            memcpy(&word, text.bytes + at, sizeof word);
            low = (word - ones * (' ' + 1)) & ones << 7;
        }
        if (text.bytes[at] == ' ' || (text.bytes[at] >= '\t' && text.bytes[at] <= '\r'))
            return text.bytes + at;
    }
    return NULL;
}

// (a new vector of spans, text, separator, whether empty parts stay) -> the vector, with the parts.
// An empty separator stands for any space, in a text of ASCII.
static bool text_split(VmThread *thread, VmSlot *slots)
{
    VmText text = vm_span(slots + 1);
    Piece separator;
    size_t width = read_pieces(&separator, 1, slots + 4);
    VmBuffer *parts = vm_buffer_of(slots[0].p);
    for (size_t at = 0, length; at <= text.length; at += length + MAX(width, 1)) {
        VmText rest = {text.bytes + at, text.length - at};
        const char *match = width ? find(rest, separator.text) : find_space(rest);
        length = match ? (size_t)(match - rest.bytes) : rest.length;
        if (!length && !slots[7].i)
            continue;
        if (parts->length == parts->capacity) {
            // The rest of the text most likely has as many parts for its length.
            size_t scale = MIN(text.length / (at + 1) + 1, 32);
            if (!(parts = vm_reserve(thread, slots[0].p, parts->length * (int64_t)scale + 1)))
                return false;
        }
        VmSlot *part = (VmSlot *)parts->data + PIECE_SLOTS * parts->length++;
        gc_store(&thread->gc, parts->owner, &part[0].p, slots[1].p);
        part[1].u = slots[2].u + at;
        part[2].u = length;
    }
    return true;
}

// (text, index, step, a set of ASCII bytes as two words) -> the next index whose byte is not in it
VM_QUICK(text_skip)
{
    VmText text = VM_GIVEN_SPAN(0);
    uint64_t set[] = {VM_GIVEN(5).u, VM_GIVEN(6).u, 0, 0}, at = VM_GIVEN(3).u - 1;
    for (const uint8_t *bytes = (const uint8_t *)text.bytes;
         at < text.length && set[bytes[at] / 64] >> bytes[at] % 64 & 1;)
        at += VM_GIVEN(4).u;
    return at + 1;
}

// The three below take a text and a piece to look for, and give 0 if they find none. With a
// negative count, the text is a vector of bytes.
#define SEARCHED (VM_GIVEN(2).i < 0 ? bytes_in(VM_GIVEN(0).p, 0, SIZE_MAX) : VM_GIVEN_SPAN(0))
#define READ_WANTED(piece) \
    read_pieces(&(piece), 1, (VmSlot[]){VM_GIVEN(3), VM_GIVEN(4), VM_GIVEN(5)})

// Gives the index of the first match that starts at or after the last argument.
VM_QUICK(text_find)
{
    VmText text = SEARCHED;
    Piece wanted;
    READ_WANTED(wanted);
    size_t skipped = VM_GIVEN(6).u - 1;
    if (skipped > text.length)
        return 0;
    const char *match = find((VmText){text.bytes + skipped, text.length - skipped}, wanted.text);
    return match ? (uint64_t)(match - text.bytes) + 1 : 0;
}

// Gives the index of the last match that ends at or before the last argument.
VM_QUICK(text_find_last)
{
    VmText text = SEARCHED;
    Piece wanted;
    size_t length = READ_WANTED(wanted), end = MIN(VM_GIVEN(6).u, text.length);
    if (!length || length > end)
        return length ? 0 : end + 1;
    for (const char *at = text.bytes + end - length + 1;
         (at = memrchr(text.bytes, wanted.text.bytes[0], (size_t)(at - text.bytes)));)
        if (memcmp(at, wanted.text.bytes, length) == 0)
            return (uint64_t)(at - text.bytes) + 1;
    return 0;
}

// Counts the matches of a piece that is not empty. They do not overlap.
VM_QUICK(text_count)
{
    VmText text = SEARCHED;
    Piece wanted;
    size_t length = READ_WANTED(wanted), count = 0;
    const char *at = text.bytes, *end = at + text.length;
    for (; length == 1 && end - at > 128; at += 128) {
        uint8_t some = 0; // Narrow, so that the compiler compares many bytes at once.
        for (int i = 0; i < 128; i++)
            some += at[i] == wanted.text.bytes[0];
        count += some;
    }
    for (; (at = find((VmText){at, (size_t)(end - at)}, wanted.text)); at += length)
        count++;
    return count;
}

const VmNative vm_text_natives[] = {
    {"concatenate", concatenate},
    {"append_text", append_text},
    {"text_join", text_join},
    {"text_split", text_split},
    {"text_of_bytes", text_of_bytes},
    {"text_repeat", text_repeat},
    {"text_compare", .quick = text_compare},
    {"text_skip", .quick = text_skip},
    {"text_find", .quick = text_find},
    {"text_find_last", .quick = text_find_last},
    {"text_count", .quick = text_count},
    {NULL, NULL},
};
