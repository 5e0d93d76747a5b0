// Semaphores, locks and a scarce resource.
#include "tests/natives/natives.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

enum { SEMAPHORE_COUNT = 16, POOL_SIZE = 4, GOT_THE_LOCK = 7, BILLION = 1000000000 };

static sem_t semaphores[SEMAPHORE_COUNT];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static _Thread_local NatCallback once_callback;
static atomic_bool taken[POOL_SIZE];

__attribute__((constructor)) static void initialize(void)
{
    for (int i = 0; i < SEMAPHORE_COUNT; i++)
        sem_init(&semaphores[i], 0, 0);
}

static struct timespec add_milliseconds(struct timespec time, int milliseconds)
{
    int64_t nanoseconds = time.tv_nsec + milliseconds * INT64_C(1000000);
    return (struct timespec){time.tv_sec + nanoseconds / BILLION, nanoseconds % BILLION};
}

void nat_post(int semaphore)
{
    if (semaphore >= 0)
        sem_post(&semaphores[semaphore]);
}

void nat_wait(int semaphore)
{
    while (semaphore >= 0 && sem_wait(&semaphores[semaphore]) && errno == EINTR) {
    }
}

void nat_post_then_wait(int posted, int awaited)
{
    nat_post(posted);
    nat_wait(awaited);
}

int nat_post_then_wait_ms(int posted, int awaited, int milliseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct timespec deadline = add_milliseconds(now, milliseconds);
    nat_post(posted);
    while (sem_timedwait(&semaphores[awaited], &deadline))
        if (errno != EINTR)
            return 0;
    return 1;
}

int nat_post_then_fail(int posted, int awaited, int error)
{
    nat_post_then_wait(posted, awaited);
    errno = error;
    return -1;
}

void nat_sleep_ms(int milliseconds)
{
    struct timespec left = add_milliseconds((struct timespec){0}, milliseconds);
    while (nanosleep(&left, &left) && errno == EINTR) {
    }
}

void nat_post_then_sleep(int semaphore, int milliseconds)
{
    nat_post(semaphore);
    nat_sleep_ms(milliseconds);
}

void nat_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void nat_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

int nat_is_locked(void)
{
    if (pthread_mutex_trylock(&mutex))
        return 1;
    nat_unlock();
    return 0;
}

void nat_hold_lock_ms(int posted_when_held, int milliseconds)
{
    nat_lock();
    nat_post_then_sleep(posted_when_held, milliseconds);
    nat_unlock();
}

void nat_post_then_lock(int semaphore)
{
    nat_post(semaphore);
    nat_lock();
}

int nat_post_then_lock_unlock(int semaphore)
{
    nat_post_then_lock(semaphore);
    nat_unlock();
    return GOT_THE_LOCK;
}

int nat_post_then_wrlock_unlock(int semaphore)
{
    nat_post(semaphore);
    pthread_rwlock_wrlock(&rwlock);
    pthread_rwlock_unlock(&rwlock);
    return GOT_THE_LOCK;
}

static void run_once_callback(void)
{
    once_callback(0);
}

int nat_post_then_call_once(int semaphore, NatCallback callback)
{
    once_callback = callback;
    nat_post(semaphore);
    return pthread_once(&once, run_once_callback);
}

int nat_call_locked(NatCallback callback, int argument)
{
    nat_lock();
    int result = callback(argument);
    nat_unlock();
    return result;
}

int nat_call_rdlocked(NatCallback callback, int argument)
{
    pthread_rwlock_rdlock(&rwlock);
    int result = callback(argument);
    pthread_rwlock_unlock(&rwlock);
    return result;
}

int nat_pool_take(void)
{
    for (int i = 0; i < POOL_SIZE; i++)
        if (!atomic_exchange(&taken[i], true))
            return i + 1;
    return 0;
}

void nat_pool_give(int handle)
{
    taken[handle - 1] = false;
}
