// What the library's natives share.
#pragma once

#include "vm/object/native.h"

#include <sys/param.h>

extern const VmNative vm_math_natives[], vm_number_text_natives[], vm_text_natives[],
    vm_hash_table_natives[], vm_unicode_natives[], vm_storage_natives[], vm_sort_natives[],
    vm_system_natives[], vm_random_natives[], vm_printf_natives[];

extern const VmNative *const vm_base_natives[]; // All of those, ending with NULL.

typedef struct VmText {
    const char *bytes;
    size_t length;
} VmText;

// Reads the three slots of a SubString: a string, an offset and a count. A race on a field that
// held it may have mixed up two of them, so a span that leaves its string counts as empty.
static inline VmText vm_span(const VmSlot *slots)
{
    const VmString *string = slots[0].p;
    uint64_t length = (uint64_t)string->length, offset = slots[1].u, count = slots[2].u;
    if (offset > length || count > length - offset)
        return (VmText){string->bytes, 0};
    return (VmText){string->bytes + offset, count};
}

#define VM_GIVEN_SPAN(at) vm_span((VmSlot[]){VM_GIVEN(at), VM_GIVEN((at) + 1), VM_GIVEN((at) + 2)})

// A vector's elements at one moment. They stay in bounds whatever other tasks do, until the next
// safepoint.
typedef struct VmElements {
    void *data;
    size_t count;
    VmBuffer *owner;
} VmElements;

static inline VmElements vm_elements(const VmVector *vector)
{
    const VmBuffer *buffer = vm_buffer_of(vector);
    return (VmElements){buffer->data, (size_t)vm_length_of(buffer), buffer->owner};
}

static inline size_t vm_element_size(const VmVector *vector)
{
    return vm_type_of(vector)->buffer->layout.element_size;
}

// text.c. Gives -1, 0 or 1.
int vm_compare_text(VmText a, VmText b);

// unicode.c. A character is a Char: its bytes, from the top of 32 bits down.
size_t vm_read_character(const char *bytes, size_t available, uint32_t *character);
size_t vm_write_character(char *out, uint32_t character);
