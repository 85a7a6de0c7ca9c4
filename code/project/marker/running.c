/* The stories of stages 1 to 5: taking tasks, growing and refusing. */
#include "cases.h"

static void do_nothing(struct trial *trial)
{
    (void)trial;
}

const struct story story_unused = {"Create a pool, and destroy it.", do_nothing, false};

static void one_at_a_time(struct trial *trial)
{
    for (unsigned n = 1 + explore_choose(3); n > 0; n--) {
        trial_submit(trial, false, NULL);
        trial_drain(trial);
    }
}

const struct story story_one_task = {
    "Submit a task and wait for it to run, up to three times.", one_at_a_time, false};

void marker_submit_two(void *trial)
{
    trial_submit(trial, false, NULL);
    trial_submit(trial, false, NULL);
}

static void submit_a_few(struct trial *trial)
{
    for (unsigned n = 1 + explore_choose(3); n > 0; n--)
        trial_submit(trial, false, NULL);
}

const struct story story_destroy_at_once = {
    "Submit up to three tasks, and destroy the pool at once.", submit_a_few, false};

static void side_by_side(struct trial *trial)
{
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i <= trial->settings.max; i++) {
            trial_submit(trial, true, NULL);
            if (i + 1 == trial->settings.max)
                trial_expect_running(trial, trial->settings.max);
        }
        explore_settle();
        trial_drain(trial);
    }
}

const struct story story_side_by_side = {
    "Give every thread a long task, and submit one more. Then do it again.",
    side_by_side, false};

static void two_submitters(struct trial *trial)
{
    int other = trial_spawn(trial, "submitter", marker_submit_two);

    marker_submit_two(trial);
    explore_join(other);
    if (explore_choose(2) == 0)
        trial_drain(trial);
}

const struct story story_two_submitters = {"Two threads each submit two short tasks.",
                                           two_submitters, false};

static void submit_one(struct trial *trial)
{
    trial_submit(trial, false, NULL);
}

static void nested(struct trial *trial)
{
    trial_submit(trial, false, submit_one);
    if (explore_choose(2) == 1)
        trial_drain(trial);
}

const struct story story_nested = {
    "A task submits another, perhaps while the pool is being destroyed.", nested,
    false};

static void backlog(struct trial *trial)
{
    submit_a_few(trial); /* so that a ring has wrapped by the time it must grow */
    trial_drain(trial);
    while (trial->submitted < MOST_JOBS)
        trial_submit(trial, true, NULL);
}

const struct story story_backlog = {"Submit 1,100 tasks, faster than they end.",
                                    backlog, false};

static bool ran_with_null;

static void note_null(void *arg)
{
    explore_note("the task with a NULL argument runs");
    ran_with_null = arg == NULL;
}

/* One thread, and first in, first out: the second task ends after the first. */
static void null_argument(struct trial *trial)
{
    ran_with_null = false;
    explore_note("submit a task with a NULL argument");
    pool_submit(trial->pool, note_null, NULL);
    trial_submit(trial, false, NULL);
    trial_drain(trial);
    if (!ran_with_null)
        explore_fail("A task's argument is the caller's business, and may be NULL.",
                     "The task with a NULL argument did not run before task 1.");
}

const struct story story_null_argument = {
    "Submit a task whose argument is NULL, and then another.", null_argument, false};

static void two_pools(struct trial *trial)
{
    static struct trial other;

    trial_submit(trial, true, NULL);
    trial_begin(&other, trial->settings, trial->exact);
    trial_submit(&other, false, NULL);
    trial_drain(&other);
    trial_end(&other);
    trial_submit(trial, false, NULL);
}

const struct story story_two_pools = {
    "While one pool is busy, create, use and destroy a second.", two_pools, false};

static void lazy_start(struct trial *trial)
{
    explore_settle();
    if (explore_threads_alive() >= trial->settings.core)
        explore_fail("From stage 2 on, threads start as tasks arrive.",
                     "The pool has %zu threads before its first task.",
                     explore_threads_alive());
    for (size_t i = 0; i <= trial->settings.core; i++) {
        trial_step(trial);
        trial_compare(trial);
        trial_finish(trial, 0);
    }
}

const struct story story_lazy_start = {
    "Submit tasks one at a time, each after the last has ended.", lazy_start, false};

/* Before stage 3, the pool always gets time to hand a task over. */
static void step(struct trial *trial)
{
    trial_step(trial);
    if (!trial->exact || explore_choose(3) == 2)
        trial_compare(trial);
}

void marker_fill(struct trial *trial)
{
    size_t goal = trial->settings.queue == POOL_UNBOUNDED ? trial->settings.max + 1
                                                          : trial_capacity(trial);

    while (trial->load.in_flight < goal)
        step(trial);
}

static void fill_twice(struct trial *trial)
{
    for (int round = 0; round < 2; round++) {
        marker_fill(trial);
        step(trial);
        trial_compare(trial);
        trial_drain(trial);
    }
}

const struct story story_fill = {"Fill the pool with long tasks, and submit one more. "
                                 "Let them end, and do it again.",
                                 fill_twice, false};

static void wander(struct trial *trial)
{
    for (int i = 0; i < 10; i++) {
        if (trial->load.in_flight == 0 || explore_choose(3) < 2) {
            step(trial);
            continue;
        }
        trial_compare(trial);
        trial_finish(trial, explore_choose((unsigned)trial->running));
        if (!trial->exact)
            trial_compare(trial);
    }
    trial_compare(trial);
}

const struct story story_wander = {"Submit long tasks and let them end, in any order.",
                                   wander, false};

void marker_submit_held(void *trial)
{
    trial_submit(trial, true, NULL);
}

static void submit_capacity(void *trial)
{
    for (size_t i = 0; i < trial_capacity(trial) / 2 + 1; i++)
        marker_submit_held(trial);
}

static void rivals(struct trial *trial)
{
    int other = trial_spawn(trial, "submitter", submit_capacity);

    submit_capacity(trial);
    explore_join(other);
    if (trial->settings.policy == POOL_DISCARD_OLDEST)
        trial->dropped = trial->taken - trial_capacity(trial);
    if (trial->exact)
        trial_expect_running(trial, trial->settings.max);
    explore_settle();
    trial_drain(trial);
}

const struct story story_rivals = {
    "Two threads submit long tasks, more than the pool can hold.", rivals, false};

static void stream(struct trial *trial)
{
    two_submitters(trial);
    trial_drain(trial);
    for (size_t i = 0; i < trial_capacity(trial); i++)
        marker_submit_held(trial);
    trial_expect_running(trial, trial->settings.max);
}

const struct story story_stream = {
    "Two threads each submit two short tasks. Afterwards, fill the pool.", stream,
    false};

static void let_the_pool_move(struct trial *trial)
{
    trial_finish(trial, 0);
    trial_compare(trial);
    trial_step(trial);
}

static void caller_runs(struct trial *trial)
{
    marker_fill(trial);
    trial_compare(trial);
    trial_submit(trial, false, let_the_pool_move);
}

const struct story story_caller_runs = {"Fill the pool. While the caller runs the next "
                                        "task, one task ends and another is submitted.",
                                        caller_runs, false};

static const char *const wakes_for_room =
    "A blocked submitter goes on once there is room.";

static void blocked(struct trial *trial)
{
    marker_fill(trial);
    int submitter = trial_spawn(trial, "submitter", marker_submit_held);

    trial_compare(trial);
    trial_finish(trial, 0);
    trial_expect_return(submitter, wakes_for_room, "pool_submit");
    trial_expect_running(trial, trial->settings.max);
}

const struct story story_blocked = {
    "Fill the pool, so that a submitter blocks. Then one task ends.", blocked, false};

static void two_blocked(struct trial *trial)
{
    marker_fill(trial);
    int first = trial_spawn(trial, "submitter 1", marker_submit_held);
    int second = trial_spawn(trial, "submitter 2", marker_submit_held);

    trial_compare(trial);
    explore_note("let tasks 1 and 2 end");
    trial->jobs[0].held = trial->jobs[1].held = false;
    trial_expect_return(first, wakes_for_room, "pool_submit");
    trial_expect_return(second, wakes_for_room, "pool_submit");
}

const struct story story_two_blocked = {
    "Fill the pool, so that two submitters block. Then two tasks end.", two_blocked,
    false};
