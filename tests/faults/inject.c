// Preloaded, this makes one request for a resource fail, or all from that one on.
//
//     FAULT_KIND   "memory" for the malloc family and mmap, or "thread" for pthread_create
//     FAULT_AT     The number of the request that fails, from 1
//     FAULT_LASTS  If set, every later request fails too
//     FAULT_FIRST  If set, only so many requests from each call site are counted
//
// The first failure writes "[fault]" to standard error, so a sweep knows when it has passed the
// end.
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// The GNU C library's own entry points. `dlsym` could not find them without allocating.
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

typedef enum Resource { NONE, MEMORY, THREAD } Resource;

static Resource failing;
static long first_failure, most_from_a_site;
static bool lasts;
static __typeof__(pthread_create) *real_pthread_create;

__attribute__((constructor)) static void read_settings(void)
{
    const char *kind = getenv("FAULT_KIND"), *at = getenv("FAULT_AT");
    real_pthread_create = dlsym(RTLD_NEXT, "pthread_create");
    const char *first = getenv("FAULT_FIRST");
    most_from_a_site = first ? strtol(first, NULL, 10) : 0;
    lasts = getenv("FAULT_LASTS") != NULL;
    first_failure = at ? strtol(at, NULL, 10) : 0;
    if (kind && at)
        failing = strcmp(kind, "thread") == 0 ? THREAD : MEMORY;
}

static bool is_counted(const void *site)
{
    enum { BUCKETS = 65521 };
    static atomic_long seen[BUCKETS];
    return !most_from_a_site || ++seen[(uintptr_t)site % BUCKETS] <= most_from_a_site;
}

#define FAILS(resource) fails(resource, __builtin_return_address(0))

static bool fails(Resource resource, const void *site)
{
    static const char mark[] = "[fault]\n";
    static atomic_long requests;
    if (resource != failing)
        return false;
    bool is_first = is_counted(site) && ++requests == first_failure;
    if (!is_first && !(lasts && requests >= first_failure))
        return false;
    if (is_first && write(STDERR_FILENO, mark, sizeof mark - 1) < 0)
        abort();
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return FAILS(MEMORY) ? NULL : real_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return FAILS(MEMORY) ? NULL : real_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return FAILS(MEMORY) ? NULL : real_realloc(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return FAILS(MEMORY) ? NULL : real_memalign(alignment, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    return (*memory = aligned_alloc(alignment, size)) ? 0 : ENOMEM;
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    return FAILS(MEMORY)
               ? MAP_FAILED
               : (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
}

// A program that is built with large files calls it by this name.
void *mmap64(void *address, size_t size, int protection, int flags, int file, off64_t offset)
    __attribute__((alias("mmap")));

int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
    return FAILS(THREAD) ? EAGAIN : real_pthread_create(handle, attributes, routine, argument);
}
