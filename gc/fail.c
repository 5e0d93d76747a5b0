// The ways in which the collector ends the process.
#include "gc/internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void complain(const char *problem, const char *detail)
{
    fflush(stdout);
    fprintf(stderr, "stillpoint: %s %s\n", problem, detail);
}

void gc_fail(const char *problem, const char *detail)
{
    complain(problem, detail);
    abort();
}

void gc_give_up(const char *problem, const char *detail)
{
    complain(problem, detail);
    _exit(EXIT_FAILURE);
}

void gc_out_of_memory(const char *purpose)
{
    gc_give_up("there is no memory left for", purpose);
}
