// The host's own threads call one script function, in parallel, on parts of the host's array.
#include <pthread.h>
#include <stdio.h>
#include <stillpoint.h>

enum { WORKERS = 4, SHARE = 1000 };

static sp_runtime *runtime;
static sp_handle square_all;
static double numbers[WORKERS][SHARE];

static void *work(void *share)
{
    sp_value argument = sp_array(SP_FLOAT64, share, SHARE);
    if (sp_call(runtime, square_all, &argument, 1, NULL) != SP_OK)
        fprintf(stderr, "%s\n", sp_message(runtime));
    return NULL;
}

int main(void)
{
    runtime = sp_open(NULL);
    if (sp_eval(runtime, "square_all!(v) = (v .= v .^ 2; GC.gc())", NULL) != SP_OK ||
        sp_lookup(runtime, "square_all!", &square_all) != SP_OK) {
        fprintf(stderr, "%s\n", sp_message(runtime));
        return 1;
    }
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        for (int j = 0; j < SHARE; j++)
            numbers[i][j] = i * SHARE + j;
        pthread_create(&workers[i], NULL, work, numbers[i]);
    }
    // This thread is outside the runtime, so the workers' collections do not wait for it.
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    printf("%.0f\n", numbers[WORKERS - 1][SHARE - 1]);
    return sp_close(runtime) != SP_OK;
}
