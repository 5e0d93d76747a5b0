// A host holds its own lock while it calls a script, and another task wants that lock.
// With the argument "broken" that task waits GC-unsafe, and the collection never starts.
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stillpoint.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t waiter_has_arrived;

static sp_status use_lock(sp_runtime *runtime, void *data, const sp_value *arguments, int count,
                          sp_value *result)
{
    (void)runtime, (void)data, (void)arguments, (void)count;
    sem_post(&waiter_has_arrived);
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    *result = sp_string("got the lock");
    return SP_OK;
}

int main(int argc, char **argv)
{
    sp_mode mode = argc > 1 && !strcmp(argv[1], "broken") ? SP_GC_UNSAFE : SP_GC_SAFE;
    sp_options options = {0};
    sp_diagnose(&options);
    sp_runtime *runtime = sp_open(&options);
    sem_init(&waiter_has_arrived, 0, 0);
    sp_register(runtime, "use_lock", use_lock, NULL, mode);

    pthread_mutex_lock(&lock);
    sp_status status = sp_eval(runtime, "waiter = Threads.@spawn use_lock()", NULL);
    if (status == SP_OK) {
        sem_wait(&waiter_has_arrived);
        status = sp_eval(runtime, "GC.gc()", NULL);
    }
    pthread_mutex_unlock(&lock);

    if (status != SP_OK || sp_eval(runtime, "println(fetch(waiter))", NULL) != SP_OK)
        fprintf(stderr, "%s\n", sp_message(runtime));
    return sp_close(runtime) != SP_OK || status != SP_OK;
}
