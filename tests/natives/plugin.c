// A second library, built on the first. Its callers cannot tell that the two share a lock.
#include "tests/natives/natives.h"

__attribute__((constructor)) static void announce(void)
{
    nat_run_load_hook();
}

int plugin_work(int semaphore)
{
    return nat_post_then_lock_unlock(semaphore);
}
