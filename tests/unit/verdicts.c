// The driver deadlock and the state assertion, as a user meets them: through the command.
// $DRIVER chooses the CUDA driver, and is the simulated one unless it is set.
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { RUNS = 100, DEADLOCK = 3, ASSERTION = 4 };

static char output[16384];

static int run(const char *scenario)
{
    char command[256];
    snprintf(command, sizeof command,
             "cd \"$SCENARIOS\" && \"$STILLPOINT\" --timeout 30 --cuda=\"${DRIVER:-simulated}\" "
             "%s.jl 2>&1",
             scenario);
    FILE *pipe = popen(command, "r");
    output[fread(output, 1, sizeof output - 1, pipe)] = '\0';
    return WEXITSTATUS(pclose(pipe));
}

// Returns "SCENARIO.jl:LINE" for the first line of code that has `text` in it.
static const char *place_of(const char *scenario, const char *text)
{
    static char place[256];
    char path[4096], line[256];
    snprintf(path, sizeof path, "%s/%s.jl", getenv("SCENARIOS"), scenario);
    FILE *file = fopen(path, "r");
    int number = 1;
    while (fgets(line, sizeof line, file) && (*line == '#' || !strstr(line, text)))
        number++;
    fclose(file);
    snprintf(place, sizeof place, "%s.jl:%d", scenario, number);
    return place;
}

#define EXPECT_TEXT(text) cr_assert(strstr(output, text), "no `%s` in:\n%s", text, output)

static void expect_deadlocks(const char *scenario)
{
    for (int i = 0; i < RUNS; i++) {
        cr_assert_eq(run(scenario), DEADLOCK, "run %d gave:\n%s", i, output);
        EXPECT_TEXT(place_of(scenario, "cuMemAlloc_v2"));
        EXPECT_TEXT("gc_safe=true libcuda.cuMemAlloc_v2");
    }
}

Test(occupancy, deadlocks_every_time_untagged)
{
    expect_deadlocks("a_occupancy_broken");
}

Test(occupancy, deadlocks_every_time_with_only_the_holder_tagged)
{
    expect_deadlocks("a_occupancy_holder_tagged_broken");
}

Test(occupancy, finishes_every_time_with_the_waiter_tagged)
{
    for (int i = 0; i < RUNS; i++) {
        cr_assert_eq(run("a_occupancy_fixed"), 0, "run %d gave:\n%s", i, output);
        EXPECT_TEXT("block size 1024");
    }
}

Test(undefined_library, trips_the_assertion_in_a_manual_region)
{
    const char *scenario = "f_undefined_library_broken";
    cr_assert_eq(run(scenario), ASSERTION, "%s", output);
    EXPECT_TEXT("UndefVarError");
    EXPECT_TEXT(place_of(scenario, "libmissing"));
    EXPECT_TEXT(place_of(scenario, "jl_gc_safe_enter"));
}

Test(undefined_library, is_an_ordinary_error_under_the_tag)
{
    for (int i = 0; i < RUNS; i++) {
        cr_assert_eq(run("f_undefined_library_fixed"), 0, "%s", output);
        cr_assert_str_eq(output, "caught UndefVarError for libmissing\n");
    }
}
