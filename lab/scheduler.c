// Runs real threads one at a time, and decides at each point which goes on.
//
// Only the thread whose turn it is touches anything here. Time is virtual: it creeps forward with
// each step, and jumps to the next deadline when no thread can run. So a sleeper is never woken
// while another thread has only a little work left.
#include "lab/scheduler.h"

#include "gc/protocol.h"
#include "lab/story.h"
#include "lab/table.h"

#include <errno.h>
#include <linux/futex.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

enum {
    LONGEST_STREAK = 200, // After this many points in a row, a thread gives way.
    MOST_STEPS = 20000000,
    STEP_NS = 100,
    GIVING_WAY_NS = 20000,
};

typedef struct LabActor {
    LabThread *thread;
    pthread_t handle;
    _Atomic uint32_t has_turn;
    uint32_t number, step, streak;
    uint32_t site, line;     // Of the last point at which its place was known.
    const void *accessed;    // What it is about to access, or NULL.
    uint32_t next_departure; // Where its search of the plan has got to.
    int64_t demoted_at;      // 0 if it still has the priority that it was dealt.
    bool is_asleep, was_woken;
    const void *awaited;
    int64_t deadline_ns; // Negative for none.
    uint64_t asleep_since;
    struct LabActor *next; // In a ring, in order of creation.
} LabActor;

static LabRun *run;
static void (*before_second_thread)(void);
static bool is_serving; // So a fork is the search's own, and its child carries on the schedule.
static LabActor *newest;
static uint32_t last_number;
static uint64_t steps;
static int64_t now_ns, demotions, times_given_way;
static uint32_t visits[LAB_MOST_TRIGGERS];
static const void *accessed[LAB_MOST_POINTS]; // By point.
static LabTable accessors;         // One bit for each thread that has accessed an object.
static const LabThread *collector; // While the world is stopped.

void lab_enter_search(LabRun *shared, void (*at_second_thread)(void))
{
    run = shared;
    before_second_thread = at_second_thread;
}

bool lab_is_in_search(void)
{
    return run;
}

bool lab_is_drawn(void)
{
    return run->is_shown || run->is_drawn;
}

int64_t lab_virtual_now_ns(void)
{
    return now_ns += STEP_NS;
}

void lab_await_turn(LabActor *actor)
{
    while (!atomic_exchange(&actor->has_turn, 0))
        syscall(SYS_futex, &actor->has_turn, FUTEX_WAIT_PRIVATE, 0, NULL);
}

static void give_turn(LabActor *actor)
{
    actor->streak = 0;
    actor->has_turn = 1;
    syscall(SYS_futex, &actor->has_turn, FUTEX_WAKE_PRIVATE, 1);
}

static _Noreturn void end_with(const char *cause, const char *headline, const LabThread *other)
{
    lab_lock_verdict();
    LabDiagnosis diagnosis = {LAB_ASSERTION, cause, .snapshot = lab_take_snapshot(true)};
    snprintf(diagnosis.headline, sizeof diagnosis.headline, "%s", headline);
    for (size_t index = 0; index < diagnosis.snapshot.count; index++) {
        LabSighting *seen = &diagnosis.snapshot.threads[index];
        seen->involved = seen->thread == lab_current_thread || seen->thread == other;
    }
    lab_conclude(&diagnosis);
}

static _Noreturn void abandon(void)
{
    run->ending = LAB_ABANDONED;
    _exit(LAB_TIMEOUT);
}

// The scheduler sees every thread and every wake-up, so one snapshot is a proof.
static _Noreturn void end_in_deadlock(void)
{
    lab_lock_verdict();
    LabDiagnosis diagnosis = {.snapshot = lab_take_snapshot(true)};
    if (!lab_find_deadlock(&diagnosis, true))
        abandon();
    lab_conclude(&diagnosis);
}

// Returns the earliest deadline that has not passed, or -1.
static int64_t wake_those_due(void)
{
    int64_t earliest = -1;
    LabActor *actor = newest;
    do {
        if (actor->is_asleep && actor->deadline_ns >= 0 && actor->deadline_ns <= now_ns) {
            actor->is_asleep = false;
            times_given_way = 0;
        } else if (actor->is_asleep && actor->deadline_ns >= 0 &&
                   (earliest < 0 || actor->deadline_ns < earliest)) {
            earliest = actor->deadline_ns;
        }
    } while ((actor = actor->next) != newest);
    return earliest;
}

// The first thread after `self` that can run, which may be `self`. Time passes until there is one.
static LabActor *next_in_turn(LabActor *self)
{
    for (;;) {
        int64_t earliest = wake_those_due();
        LabActor *actor = self->next;
        while (actor->is_asleep && actor != self)
            actor = actor->next;
        if (!actor->is_asleep)
            return actor;
        if (earliest < 0)
            end_in_deadlock();
        now_ns = earliest;
    }
}

static bool is_safepoint(LabPointKind kind)
{
    return kind == LAB_AT_ALLOCATION || kind == LAB_AT_POLL;
}

// A site is made of lines, not addresses, so that it is the same in every process.
static LabPointKind find_site(LabActor *self, LabPointKind kind)
{
    if (kind == LAB_AT_PROTOCOL || kind == LAB_AT_WAIT || kind == LAB_AT_YIELD)
        return kind;
    LabMutator here;
    lab_describe(self->thread, LAB_MOST_PLACES, &here);
    const GcPlace *user = lab_user_place(&here);
    bool near = user && !user->in_library && (user == here.places[0] || user == here.places[1]);
    uint64_t site = user ? (uint64_t)user->line : 0;
    if (near)
        site = lab_mix(lab_mix(site, (uint64_t)user->column), (uint64_t)here.places[0]->line);
    self->site = (uint32_t)site;
    self->line = user && !user->in_library ? (uint32_t)user->line : 0;
    return kind == LAB_AT_ACCESS && !near ? LAB_AT_LIBRARY_ACCESS : kind;
}

static bool is_triggered(uint32_t site)
{
    bool triggered = false;
    for (uint32_t index = 0; index < run->trigger_count; index++)
        if (run->triggers[index].site == site)
            triggered |= ++visits[index] == run->triggers[index].visit;
    return triggered;
}

static int64_t priority_of(const LabActor *actor)
{
    return actor->demoted_at ? -actor->demoted_at
                             : (int64_t)(lab_mix(run->priority_seed, actor->number) >> 1);
}

// Probabilistic concurrency testing: the thread of highest priority runs, and priorities change
// only at a few points that were drawn beforehand.
static uint32_t sampled_target(LabActor *self, const LabPoint *point, const LabActor *usual,
                               bool gives_way)
{
    bool triggered = is_triggered(point->site);
    if (triggered && is_safepoint(point->kind))
        return LAB_COLLECT;
    if (triggered || gives_way)
        self->demoted_at = ++demotions;
    const LabActor *best = usual;
    for (const LabActor *actor = usual->next; actor != usual; actor = actor->next)
        if (actor->number < 64 && point->targets >> actor->number & 1 &&
            priority_of(actor) > priority_of(best))
            best = actor;
    return best->number;
}

static uint32_t planned_target(LabActor *self, const LabActor *usual)
{
    const LabSchedule *plan = &run->planned;
    for (; self->next_departure < plan->count; self->next_departure++) {
        const LabDeparture *departure = &plan->departures[self->next_departure];
        if (departure->thread == self->number && departure->step >= self->step)
            return departure->step == self->step ? departure->target : usual->number;
    }
    return usual->number;
}

// A switch at a safepoint does nothing that one at the access before or after it could not.
static uint64_t open_targets(const LabActor *self, const LabActor *usual, LabPointKind kind,
                             bool gives_way)
{
    uint64_t targets = is_safepoint(kind) ? UINT64_C(1) << LAB_COLLECT : 0;
    if (is_safepoint(kind) && !gives_way)
        return targets;
    for (const LabActor *actor = usual->next; actor != usual; actor = actor->next) {
        run->is_truncated |= actor->number >= 64;
        if (!actor->is_asleep && actor != self && actor->number < 64)
            targets |= UINT64_C(1) << actor->number;
    }
    return targets;
}

static bool someone_holds_up_the_world(const LabActor *self)
{
    for (const LabActor *actor = self->next; actor != self; actor = actor->next)
        if (actor->is_asleep && actor->thread->wait.kind != LAB_RUNTIME && actor->thread->mutator &&
            !gc_is_safe(actor->thread->mutator))
            return true;
    return false;
}

static void record(const LabActor *self, LabPoint point)
{
    run->is_truncated |= run->point_count == LAB_MOST_POINTS;
    if (run->point_count == LAB_MOST_POINTS || !point.targets)
        return;
    point.thread = (uint16_t)self->number;
    point.line = self->line;
    point.holds_lock = self->thread && self->thread->hold_count > 0;
    point.world_is_held = is_safepoint(point.kind) && someone_holds_up_the_world(self);
    accessed[run->point_count] = self->accessed;
    run->points[run->point_count++] = point;
}

static void mark_unshared_accesses(void)
{
    for (uint32_t index = run->points_alone; index < run->point_count; index++) {
        uint64_t threads =
            accessed[index] ? lab_table_entry(&accessors, (uintptr_t)accessed[index])->number : 0;
        run->points[index].is_unshared = __builtin_popcountll(threads) == 1;
    }
}

static void tell_switch(const LabActor *self, const LabActor *next, LabPointKind kind,
                        bool gives_way, bool is_departure)
{
    const char *what = kind == LAB_AT_WAIT ? NULL : gives_way ? "gives way" : "is preempted";
    if (self->thread && (is_departure || !gives_way))
        lab_tell(run, self->thread, what, next->thread, is_departure);
}

static LabActor *choose_next(LabActor *self, LabPointKind kind)
{
    self->step++;
    atomic_store_explicit(&run->progress, ++steps, memory_order_relaxed);
    if (steps > MOST_STEPS)
        abandon();
    // A thread that keeps giving way may be spinning until a sleeper wakes, so time speeds up.
    bool gives_way =
        kind == LAB_AT_YIELD || (kind != LAB_AT_WAIT && ++self->streak > LONGEST_STREAK);
    now_ns += gives_way ? GIVING_WAY_NS * ++times_given_way : STEP_NS;
    self->streak = gives_way ? 0 : self->streak;
    LabActor *usual = gives_way || kind == LAB_AT_WAIT ? next_in_turn(self) : self, *next = usual;

    LabPoint point = {open_targets(self, usual, kind, gives_way), .step = self->step};
    if (!point.targets && usual == self)
        return self;
    point.kind = kind = find_site(self, kind);
    point.site = (uint32_t)lab_mix(self->site, kind * 2U + (last_number == 1)) | 1;
    record(self, point);

    uint32_t target = run->priority_seed ? sampled_target(self, &point, usual, gives_way)
                                         : planned_target(self, usual);
    bool departs =
        target < 64 && point.targets >> target & 1 && run->taken.count < LAB_MOST_DEPARTURES;
    if (departs) {
        run->taken.departures[run->taken.count++] =
            (LabDeparture){self->number, self->step, target};
        run->first_new_point = run->point_count;
    }
    if (departs && target == LAB_COLLECT) {
        gc_request_collection(self->thread->mutator);
        lab_tell(run, self->thread,
                 kind == LAB_AT_POLL ? "is made to collect" : "is made to collect in an allocation",
                 NULL, true);
    }
    while (departs && target != LAB_COLLECT && next->number != target)
        next = next->next;
    if (next != self)
        tell_switch(self, next, kind, gives_way, next != usual);
    return next;
}

void lab_choose(LabThread *self, LabPointKind kind)
{
    int saved = errno;
    LabActor *actor = self->actor, *next = choose_next(actor, kind);
    if (next != actor) {
        give_turn(next);
        lab_await_turn(actor);
    }
    errno = saved;
}

bool lab_sleep_on(LabThread *self, const void *object, const struct timespec *deadline)
{
    LabActor *actor = self->actor;
    actor->is_asleep = true;
    actor->was_woken = false;
    actor->awaited = object;
    actor->deadline_ns = deadline ? lab_to_ns(deadline) : -1;
    actor->asleep_since = steps;
    lab_choose(self, LAB_AT_WAIT);
    return actor->was_woken;
}

void lab_wake_on(const void *object, int count)
{
    for (; count > 0; count--) {
        LabActor *first = NULL, *actor = newest;
        do {
            if (actor->is_asleep && actor->awaited == object &&
                (!first || actor->asleep_since < first->asleep_since))
                first = actor;
        } while ((actor = actor->next) != newest);
        if (!first)
            return;
        first->is_asleep = false;
        first->was_woken = true;
    }
}

void lab_before_new_thread(void)
{
    if (last_number > 1)
        return;
    uint32_t points_alone = run->point_count;
    is_serving = before_second_thread;
    if (is_serving)
        before_second_thread();
    before_second_thread = NULL;
    is_serving = false;
    run->steps_alone = newest->step + 1;
    run->point_count = run->points_alone = points_alone;
}

void lab_prepare_actor(LabThread *thread)
{
    thread->actor = lab_allocate(sizeof *thread->actor);
    thread->actor->thread = thread;
}

void lab_start_actor(LabThread *thread, pthread_t handle)
{
    LabActor *actor = thread->actor;
    thread->handle = actor->handle = handle;
    actor->number = ++last_number;
    actor->next = newest ? newest->next : actor;
    if (newest)
        newest->next = actor;
    newest = actor;
}

// The actor is not freed: the thread that last woke it may still be inside that call.
void lab_end_actor(LabActor *actor)
{
    lab_wake_on((const void *)actor->handle, INT32_MAX);
    *actor = (LabActor){.number = actor->number,
                        .step = actor->step,
                        .site = actor->site,
                        .next_departure = actor->next_departure,
                        .next = actor->next,
                        .is_asleep = true,
                        .deadline_ns = -1};
    LabActor *next = choose_next(actor, LAB_AT_WAIT), *before = actor;
    while (before->next != actor)
        before = before->next;
    before->next = actor->next;
    newest = newest == actor ? before : newest;
    give_turn(next);
}

bool lab_actor_lives(pthread_t handle)
{
    LabActor *actor = newest;
    while (actor->handle != handle && actor->next != newest)
        actor = actor->next;
    return actor->handle == handle;
}

// Script code is about to run, which it must never do behind a collector's back.
static void pass_script_point(LabThread *self, GcThread *thread, LabPointKind kind)
{
    if (collector && collector != self)
        end_with("ran-during-collection", "a thread ran script code while the world was stopped",
                 collector);
    if (gc_is_safe(thread))
        end_with("work-in-safe-state", "a thread ran script code in the GC-safe state", NULL);
    lab_choose(self, kind);
}

void lab_search_event(LabThread *self, GcThread *thread, GcEventKind kind, const void *subject)
{
    switch (kind) {
    case GC_EVENT_THREAD_ATTACHED:
        gc_watch_safepoints(thread, true);
        break;
    case GC_EVENT_SWITCH_POINT:
        if (subject && last_number > 1)
            lab_table_entry(&accessors, (uintptr_t)subject)->number |= UINT64_C(1)
                                                                       << self->actor->number % 64;
        self->actor->accessed = subject;
        pass_script_point(self, thread, LAB_AT_ACCESS);
        self->actor->accessed = NULL;
        break;
    case GC_EVENT_CALLBACK_ENTERED:
        pass_script_point(self, thread, LAB_AT_ACCESS);
        break;
    case GC_EVENT_POSSIBLE_SAFEPOINT:
        pass_script_point(self, thread, subject ? LAB_AT_ALLOCATION : LAB_AT_POLL);
        break;
    case GC_EVENT_TASK_STARTED:
        lab_tell(run, self, "starts", NULL, false);
        break;
    case GC_EVENT_STOP_REQUESTED:
        lab_tell(run, self, "asks the world to stop", NULL, false);
        lab_choose(self, LAB_AT_PROTOCOL);
        break;
    case GC_EVENT_WORLD_STOPPED:
        collector = self;
        lab_choose(self, LAB_AT_PROTOCOL);
        break;
    case GC_EVENT_STATE_CHANGED:
        lab_choose(self, LAB_AT_PROTOCOL);
        break;
    case GC_EVENT_COLLECTION_ENDED:
    case GC_EVENT_STOP_CANCELLED:
        collector = NULL;
        break;
    default:
        break;
    }
}

// A thread that the C library started by itself is not ours to schedule.
static void sleep_on_word(_Atomic uint32_t *word, uint32_t expected, int64_t timeout_ns)
{
    int64_t longest = INT64_MAX / 4;
    struct timespec deadline = lab_from_ns(now_ns + (timeout_ns < longest ? timeout_ns : longest));
    if (!lab_current_thread)
        abandon();
    if (*word == expected)
        lab_sleep_on(lab_current_thread, word, timeout_ns < 0 ? NULL : &deadline);
}

static void wake_word(_Atomic uint32_t *word, int count)
{
    lab_wake_on(word, count);
}

static void yield(void)
{
    sched_yield();
}

// The child of a fork has one thread, and what it does is no part of the schedule.
static void become_child(void)
{
    if (is_serving)
        return;
    run = lab_map(sizeof *run, false);
    if (lab_current_thread)
        newest = lab_current_thread->actor->next = lab_current_thread->actor;
}

void lab_start_scheduler(GcObserver *observer)
{
    static const GcScheduler scheduler = {sleep_on_word, wake_word, yield, lab_virtual_now_ns};
    observer->scheduler = &scheduler;
    gc_register_membarrier();
    // One thread runs at a time, so more arenas would only be more memory to map for each schedule.
    mallopt(M_ARENA_MAX, 1);
    // The program seeds its random numbers from the clock.
    now_ns =
        INT64_C(1700000000) * LAB_NS_PER_SECOND + (int64_t)(lab_mix(0, run->planned.seed) >> 16);
    pthread_atfork(NULL, NULL, become_child);
    LabThread *self = lab_claim_thread();
    if (!self)
        abandon();
    lab_become_thread(self);
    lab_prepare_actor(self);
    lab_start_actor(self, pthread_self());
}

bool lab_end_schedule(LabDiagnosis *diagnosis)
{
    mark_unshared_accesses();
    LabSchedule *taken = &run->taken;
    taken->verdict = diagnosis->verdict;
    snprintf(taken->cause, sizeof taken->cause, "%s", diagnosis->cause ? diagnosis->cause : "");
    bool fits = taken->count == run->planned.count && taken->verdict == run->planned.verdict &&
                strcmp(taken->cause, run->planned.cause) == 0;
    run->ending = run->is_shown && !fits ? LAB_MISFIT : LAB_FINISHED;
    diagnosis->schedules = run->schedules;
    diagnosis->coverage = *run->coverage ? run->coverage : NULL;
    return run->is_shown && fits;
}

void lab_note_delivery(bool written)
{
    run->was_concluded = true;
    run->is_delivered = written;
}
