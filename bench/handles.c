// Holds as many handles as its argument says across a collection, for bench/growth.py.
#include <stdlib.h>
#include <stillpoint.h>

int main(int argc, char **argv)
{
    long count = argc > 1 ? atol(argv[1]) : 1;
    sp_runtime *runtime = sp_open(NULL);
    sp_handle *handles = calloc((size_t)count, sizeof *handles);
    bool failed = !runtime || !handles;
    for (long i = 0; i < count && !failed; i++)
        failed = sp_keep(runtime, sp_string("held"), &handles[i]) != SP_OK;
    failed = failed || sp_collect(runtime) != SP_OK;
    for (long i = 0; i < count && !failed; i++)
        failed = sp_release(runtime, handles[i]) != SP_OK;
    free(handles);
    return sp_close(runtime) != SP_OK || failed;
}
