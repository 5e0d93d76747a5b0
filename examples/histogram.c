// Prints a histogram of the time that collections wait for a busy task to reach a safepoint.
#include <stdio.h>
#include <stillpoint.h>

enum { BUCKETS = 32 };

static const char script[] = "const done = Threads.Atomic{Bool}(false)\n"
                             "busy = Threads.@spawn while !done[] end\n"
                             "for _ in 1:200; sleep(0.0001); GC.gc(false); end\n"
                             "done[] = true; wait(busy)\n";

// One thread collects at a time, so the counts need no lock.
static void observe(void *counts, const sp_event *event)
{
    int bucket = 0;
    while (bucket < BUCKETS - 1 && event->time_to_safepoint_ns >= 1000LL << bucket)
        bucket++;
    ((int *)counts)[bucket]++;
}

int main(void)
{
    int counts[BUCKETS] = {0}, total = 0;
    sp_options options = {.observe = observe, .events = SP_EVENT_COLLECTION_ENDED, .data = counts};
    sp_runtime *runtime = sp_open(&options);
    if (sp_eval(runtime, script, NULL) != SP_OK)
        fprintf(stderr, "%s\n", sp_message(runtime));
    for (int i = 0; i < BUCKETS; total += counts[i++])
        if (counts[i])
            printf("under %7lld us %4d %.*s\n", 1LL << i, counts[i], (counts[i] + 4) / 5,
                   "########################################");
    printf("%d collections\n", total);
    return sp_close(runtime) != SP_OK;
}
