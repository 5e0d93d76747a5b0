// Times opening a runtime, and calling a script's function from the host.
#include "bench/embedding.h"

#include <stdio.h>
#include <time.h>

enum { OPENINGS = 2000, CALLS = 10000000 };

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void)
{
    double start = now_ns();
    for (int i = 0; i < OPENINGS; i++)
        open_and_close();
    double middle = now_ns();
    printf("%lld\n", (long long)add_up(CALLS));
    fprintf(stderr, "open: %f\ncall: %f\n", (middle - start) / OPENINGS,
            (now_ns() - middle) / CALLS);
    return 0;
}
