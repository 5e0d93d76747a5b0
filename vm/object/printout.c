// Text that is printed into memory.
//
// The C library's `open_memstream` drops what it has no room for, and then closes with success.
#include "vm/object/native.h"

#include <stdlib.h>
#include <string.h>

static ssize_t append(void *cookie, const char *bytes, size_t count)
{
    VmPrintout *text = cookie;
    if (text->bytes && text->length + count >= text->capacity) {
        text->capacity = 2 * (text->length + count);
        char *larger = realloc(text->bytes, text->capacity);
        if (!larger)
            free(text->bytes);
        text->bytes = larger;
    }
    if (text->bytes) {
        memcpy(text->bytes + text->length, bytes, count);
        text->bytes[text->length += count] = '\0';
    }
    return (ssize_t)count;
}

bool vm_open_printout(VmPrintout *text)
{
    enum { FIRST_CAPACITY = 128 };
    *text = (VmPrintout){fopencookie(text, "w", (cookie_io_functions_t){.write = append})};
    if (text->out)
        text->bytes = calloc(1, text->capacity = FIRST_CAPACITY);
    return text->out != NULL;
}

char *vm_close_printout(VmPrintout *text)
{
    if (text->out)
        fclose(text->out);
    return text->bytes;
}

bool vm_return_printout(VmThread *thread, VmSlot *slots, VmPrintout *text)
{
    if (!vm_close_printout(text))
        return vm_raise(thread, "OutOfMemoryError", NULL, 0);
    VmString *string = vm_new_string(thread, text->bytes, text->length);
    free(text->bytes);
    return vm_return(slots, string);
}
