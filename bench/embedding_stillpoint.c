#include "bench/embedding.h"

#include <stillpoint.h>

void open_and_close(void)
{
    sp_close(sp_open(NULL));
}

int64_t add_up(int64_t count)
{
    sp_runtime *runtime = sp_open(NULL);
    sp_handle add = {0};
    sp_eval(runtime, "add(a, b) = a + b", NULL);
    sp_lookup(runtime, "add", &add);
    sp_value total = sp_integer(0);
    for (int64_t i = 0; i < count; i++) {
        sp_value arguments[] = {sp_integer(total.integer), sp_integer(i)};
        if (sp_call(runtime, add, arguments, 2, &total) != SP_OK)
            break;
    }
    sp_close(runtime);
    return total.integer;
}
