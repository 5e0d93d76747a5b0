#include <stdio.h>
#include <stillpoint.h>

int main(void)
{
    sp_runtime *runtime = sp_open(NULL);
    sp_value answer;
    sp_status status = sp_eval(runtime, "println(\"Hello\"); 6 * 7", &answer);
    if (status == SP_OK)
        printf("The answer is %d\n", (int)answer.integer);
    else
        fprintf(stderr, "%s\n", sp_message(runtime));
    sp_close(runtime);
    return status != SP_OK;
}
