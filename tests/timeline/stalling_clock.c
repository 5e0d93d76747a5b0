// Preloaded, this makes threads lose their core now and then as they read the clock, before or
// after the reading, as they would on a loaded machine.
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static void sometimes_stall(void)
{
    static _Thread_local unsigned state;
    state = state * 1664525 + 1013904223;
    if ((state >> 16) % 16 == 0)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = state % 2000000}, NULL);
}

__attribute__((visibility("default"))) int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    sometimes_stall();
    int status = (int)syscall(SYS_clock_gettime, clock_id, tp);
    sometimes_stall();
    return status;
}
