// UTF-8, and what Unicode says of a character.
//
// Any bytes are a string. A character is a lead byte and as many of the continuation bytes that it
// announces as are there, or else one byte alone.
#if !defined(__clang__)
#pragma GCC optimize("tree-vectorize") // For the loops over ASCII.
#endif

#include "vm/base/base.h"

#include <string.h>
#include <utf8proc.h>

enum { LAST_CODE = 0x10ffff, CATEGORY_TOO_HIGH = 30, CATEGORY_MALFORMED = 31 };

static size_t announced_length(uint8_t lead)
{
    return __builtin_expect(lead < 0xc0, 1) || lead >= 0xf8 ? 1
           : lead < 0xe0                                    ? 2
           : lead < 0xf0                                    ? 3
                                                            : 4;
}

size_t vm_read_character(const char *bytes, size_t available, uint32_t *character)
{
    size_t wanted = announced_length((uint8_t)bytes[0]), length = 1;
    *character = (uint32_t)(uint8_t)bytes[0] << 24;
    for (; length < wanted && length < available && (bytes[length] & 0xc0) == 0x80; length++)
        *character |= (uint32_t)(uint8_t)bytes[length] << (24 - 8 * length);
    return length;
}

size_t vm_write_character(char *out, uint32_t character)
{
    size_t length = 0;
    do
        out[length++] = (char)(character >> 24);
    while (character <<= 8);
    return length;
}

static uint32_t character_of(uint32_t code)
{
    if (code < 0x80)
        return code << 24;
    int length = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    uint32_t character = 0;
    for (int i = 1; i < length; i++, code >>= 6)
        character = character >> 8 | (0x80 | (code & 0x3f)) << 24;
    return character >> 8 | (0xff00U >> length | code) << 24;
}

// Gives -1 unless the character is the one shortest encoding of a code.
static int32_t code_of(uint32_t character)
{
    size_t length = announced_length((uint8_t)(character >> 24));
    uint32_t code = character >> 24 & (length == 1 ? 0x7f : 0x7f >> length);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | (character >> (24 - 8 * i) & 0x3f);
    return character_of(code) == character ? (int32_t)code : -1;
}

static uint32_t with_case(uint32_t character, bool upper)
{
    uint32_t lead = character >> 24;
    if (lead < 0x80)
        return lead - (upper ? 'a' : 'A') < 26 ? character ^ 0x20000000 : character;
    int32_t code = code_of(character);
    if (code < 0)
        return character;
    return character_of((uint32_t)(upper ? utf8proc_toupper(code) : utf8proc_tolower(code)));
}

// Defines a native whose result is `expression` of the `character` that it is given, and its
// `code`.
#define PROPERTY(name, expression)                                 \
    VM_QUICK(name)                                                 \
    {                                                              \
        uint32_t character = (uint32_t)VM_GIVEN(0).u;              \
        __attribute__((unused)) int32_t code = code_of(character); \
        return (uint64_t)(int64_t)(expression);                    \
    }

PROPERTY(char_code, code)
PROPERTY(char_of_code, character_of(character))
PROPERTY(char_width, code < 0 ? 1 : utf8proc_charwidth(code))
PROPERTY(char_has_case, code >= 0 && (VM_GIVEN(1).i ? utf8proc_isupper : utf8proc_islower)(code))
PROPERTY(char_change_case, with_case(character, VM_GIVEN(1).i))
PROPERTY(char_title_case, code < 0 ? character : character_of((uint32_t)utf8proc_totitle(code)))
PROPERTY(char_category, code<0 ? CATEGORY_MALFORMED : code> LAST_CODE
                            ? CATEGORY_TOO_HIGH
                            : (int)utf8proc_category(code))

static bool is_ascii(VmText text)
{
    uint8_t all = 0;
    for (size_t i = 0; i < text.length; i++)
        all |= (uint8_t)text.bytes[i];
    return all < 0x80;
}

VM_QUICK(text_is_ascii)
{
    return is_ascii(VM_GIVEN_SPAN(0));
}

// With `out` NULL this only measures, since the other case may take more or fewer bytes.
static size_t write_with_case(char *out, VmText text, bool upper)
{
    if (is_ascii(text)) {
        uint8_t first = upper ? 'a' : 'A';
        for (size_t i = 0; out && i < text.length; i++)
            out[i] = (char)(text.bytes[i] ^ ((uint8_t)(text.bytes[i] - first) < 26 ? 0x20 : 0));
        return text.length;
    }
    size_t length = 0;
    char scratch[4];
    for (size_t i = 0; i < text.length;) {
        uint32_t character;
        i += vm_read_character(text.bytes + i, text.length - i, &character);
        length += vm_write_character(out ? out + length : scratch, with_case(character, upper));
    }
    return length;
}

// (text, upper)
static bool text_change_case(VmThread *thread, VmSlot *slots)
{
    VmText text = vm_span(slots);
    VmString *result = vm_new_string(thread, NULL, write_with_case(NULL, text, slots[3].i));
    if (result)
        write_with_case(result->bytes, text, slots[3].i);
    return vm_return(slots, result);
}

// (text, index) -> the character, or NUL if the index is outside the text
VM_QUICK(text_decode)
{
    VmText text = VM_GIVEN_SPAN(0);
    size_t offset = VM_GIVEN(3).u - 1;
    uint32_t character = 0;
    if (offset < text.length)
        vm_read_character(text.bytes + offset, text.length - offset, &character);
    return character;
}

// Counts the characters, and writes them to `out` unless that is NULL.
static inline size_t read_characters(uint32_t *out, VmText text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; count++)
        i += vm_read_character(text.bytes + i, text.length - i, out ? &out[count] : &(uint32_t){0});
    return count;
}

VM_QUICK(text_length)
{
    VmText text = VM_GIVEN_SPAN(0);
    return is_ascii(text) ? text.length : read_characters(NULL, text);
}

// (text, a vector of its length that no other task can reach)
VM_QUICK(text_characters)
{
    return read_characters(vm_elements(VM_GIVEN(3).p).data, VM_GIVEN_SPAN(0));
}

static bool text_reverse(VmThread *thread, VmSlot *slots)
{
    VmText text = vm_span(slots);
    VmString *result = vm_new_string(thread, NULL, text.length);
    for (size_t i = 0; result && i < text.length;) {
        uint32_t character;
        i += vm_read_character(text.bytes + i, text.length - i, &character);
        vm_write_character(result->bytes + text.length - i, character);
    }
    return vm_return(slots, result);
}

// clang-format off
#define QUICK(name) {#name, .quick = (name)}
const VmNative vm_unicode_natives[] = {
    QUICK(char_code), QUICK(char_of_code), QUICK(char_width), QUICK(char_has_case),
    QUICK(char_category), QUICK(char_change_case), QUICK(char_title_case), QUICK(text_is_ascii),
    QUICK(text_decode), QUICK(text_length), {"text_change_case", text_change_case},
    QUICK(text_characters), {"text_reverse", text_reverse}, {NULL, NULL},
};
// clang-format on
