// Writes the story of a schedule into the memory that it shares with the search, where it survives
// a crash.
#include "lab/story.h"

#include "lab/diagnosis.h"

#include <string.h>

enum { SHORT_STORY = 2000, LONGEST_LINE = 512 };

static void write_action(FILE *out, const LabThread *thread, const char *what)
{
    if (what) {
        fputs(what, out);
        return;
    }
    if (thread->wait.kind == LAB_NOTHING) {
        fputs("sleeps", out);
    } else if (thread->wait.kind == LAB_RUNTIME || thread->wait.kind == LAB_JOIN) {
        fputs("waits for ", out);
        lab_write_wait(out, &(LabSighting){.wait = thread->wait}, &(LabSnapshot){0});
    } else {
        fprintf(out, "waits for a %s", lab_kind_name(thread->wait.kind));
    }
}

static void write_name(FILE *out, const LabThread *thread)
{
    LabMutator mutator;
    lab_describe(thread, 0, &mutator);
    char name[32];
    lab_name_thread(&mutator, name, sizeof name);
    fputs(thread->tid ? name : "a new thread", out);
}

void lab_tell(LabRun *run, LabThread *thread, const char *what, const LabThread *next,
              bool is_departure)
{
    size_t room = (is_departure ? LAB_LONGEST_STORY : SHORT_STORY) - LONGEST_LINE;
    char *line = run->story + run->story_length;
    FILE *out =
        run->is_shown && run->story_length < room ? fmemopen(line, LONGEST_LINE - 2, "w") : NULL;
    if (!out)
        return;
    fputs(is_departure ? "  * " : "    ", out);
    write_name(out, thread);
    fputc(' ', out);
    write_action(out, thread, what);
    LabMutator mutator;
    lab_describe(thread, LAB_MOST_PLACES, &mutator);
    const GcPlace *place = lab_user_place(&mutator);
    if (place && !place->in_library) {
        fputs(" at ", out);
        lab_write_place(out, place);
    }
    if (next) {
        fputs("; ", out);
        write_name(out, next);
        fputs(" runs", out);
    }
    fclose(out);
    run->story_length += (uint32_t)strnlen(line, LONGEST_LINE - 2);
    run->story[run->story_length++] = '\n';
    run->story[run->story_length] = '\0';
}
