#include "tests/fuzz/input.h"

#include <errno.h>
#include <string.h>

static const uint8_t *input;
static size_t input_length;

FILE *fuzz_open(const char *path, const char *mode)
{
    static char script[] = "included(x) = x + 1\n";
    (void)mode;
    if (strcmp(path, FUZZ_INPUT) == 0)
        return fmemopen((void *)input, input_length, "r");
    if (strstr(path, ".jl"))
        return fmemopen(script, strlen(script), "r");
    errno = ENOENT;
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    input = bytes;
    input_length = length;
    fuzz((const char *)bytes, length);
    return 0;
}
