// Each kind of fault is put into a heap, and the verifier must name it.
#include "tests/unit/toy.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// The fault is made in a child, in a heap whose first root is an old pair.
static void expect_rejection(void (*corrupt)(ToyThread *self, ToyPair *old), const char *words)
{
    int ends[2], status;
    cr_assert_eq(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        ToyThread *self = toy_open(&(GcOptions){.stress = true});
        self->roots[0] = toy_pair(self, 0);
        gc_collect(&self->gc, true);
        corrupt(self, self->roots[0]);
        gc_collect(&self->gc, true);
        _exit(0);
    }
    close(ends[1]);
    char message[512] = "";
    cr_assert_gt(read(ends[0], message, sizeof message - 1), 0, "nothing was found");
    waitpid(child, &status, 0);
    cr_assert(strstr(message, words), "%s", message);
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

#define FAULT(name, words)                           \
    static void name(ToyThread *self, ToyPair *old); \
    Test(verifier, finds_##name)                     \
    {                                                \
        expect_rejection(name, words);               \
    }                                                \
    static void name(ToyThread *self, __attribute__((unused)) ToyPair *old)

FAULT(a_store_with_no_barrier, "Pair was given a young object with no write barrier")
{
    old->left = toy_pair(self, 1);
}

FAULT(a_store_to_a_clean_card, "Vector was given a young object with no write barrier")
{
    ToyVector *vector = self->roots[1] = toy_vector(self, 5000);
    ToyPair *young = toy_pair(self, 1);
    toy_store(self, vector, &vector->items[0], young);
    vector->items[4000] = young;
}

FAULT(a_root_that_was_missing, "a root refers to a dead object")
{
    ToyPair *dropped = toy_pair(self, 1);
    toy_poll(self);
    self->roots[1] = dropped;
}

FAULT(a_reference_to_a_freed_block, "Pair refers to a dead object")
{
    void *dropped = toy_vector(self, 5000);
    toy_poll(self);
    old->right = dropped;
}

FAULT(a_reference_into_an_object, "Pair refers to something that is no object")
{
    ToyPair *other = self->roots[1] = toy_pair(self, 1);
    old->left = (ToyPair *)&other->right;
}

FAULT(a_reference_into_a_permanent_object, "a root refers to something that is no object")
{
    self->roots[1] = (char *)gc_allocate_permanent(toy_heap, &toy_bytes_layout, 64) + 32;
}

FAULT(a_reference_out_of_the_heap, "a root refers to something that is no object")
{
    self->roots[1] = &toy_global;
}

FAULT(a_dead_target_of_a_weak_reference, "Weak refers to a dead object")
{
    void *dropped = toy_pair(self, 1);
    void **weak = self->roots[1] = gc_allocate(&self->gc, &toy_weak_layout, sizeof *weak);
    *weak = dropped;
}

FAULT(an_array_that_overflows_its_cell, "Vector has more elements than its cell can hold")
{
    ToyVector *vector = self->roots[1] = toy_vector(self, 2);
    vector->count = 3;
}

FAULT(a_field_of_the_wrong_type, "Pair holds a value of the wrong type")
{
    toy_store(self, old, &old->left, (ToyPair *)toy_vector(self, 1));
}

FAULT(a_root_that_changed_while_its_thread_was_dormant, "a dormant thread holds a young object")
{
    static ToyThread sleeper;
    gc_attach(toy_heap, &sleeper.gc);
    sleeper.roots[0] = toy_pair(self, 1);
}
