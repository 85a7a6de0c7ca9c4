#include "trial.h"

#include <string.h>

static const char *const runs_once = "Every task that is taken runs, exactly once.";
static const char *const no_false_refusal =
    "The pool is never full while running + queued < max + queue.";
static const char *const bounded = "The pool holds at most max + queue tasks.";
static const char *const growth_rule =
    "The pool starts a thread when the rule in pool.h says so, and only then.";

/* Tasks are told apart by address, so a wrong argument must not be followed. */
static const struct trial *trials[2];

static const char *name_of(enum pool_status status)
{
    static const char *const names[] = {"POOL_OK", "POOL_FULL", "POOL_CLOSED",
                                        "POOL_NO_RESOURCES"};

    return (unsigned)status <= POOL_NO_RESOURCES ? names[status] : "an unknown status";
}

size_t trial_capacity(const struct trial *trial)
{
    size_t queue = trial->settings.queue;

    return queue == POOL_UNBOUNDED ? queue : trial->settings.max + queue;
}

size_t trial_workers_alive(const struct trial *trial)
{
    size_t alive = 0;

    for (int thread = 0; thread < EXPLORE_MOST_THREADS; thread++)
        alive += (trial->workers >> thread & 1) && explore_is_alive(thread);
    return alive;
}

/* Tasks. */

static struct job *job_at(void *arg)
{
    for (int i = 0; i < 2 && trials[i]; i++) {
        uintptr_t offset = (uintptr_t)arg - (uintptr_t)trials[i]->jobs;

        if (offset % sizeof(struct job) == 0 &&
            offset / sizeof(struct job) < (size_t)trials[i]->submitted)
            return arg;
    }
    explore_fail("A task is called with the argument that it was submitted with.",
                 "A task was called with some other pointer.");
}

static void check_not_refused(const struct job *job)
{
    if (job->started && job->answered_at && job->status != POOL_OK)
        explore_fail("A task that is refused never runs.",
                     "pool_submit returned %s for task %d, and yet it ran.",
                     name_of(job->status), job->number);
}

/* With more threads, the order in which tasks leave the queue cannot be seen. */
static void check_order(const struct job *job)
{
    const struct job *previous = job->trial->last_started;

    if (job->trial->settings.max > 1 || job->on_caller)
        return;
    if (previous && job->answered_at && job->answered_at <= previous->submitted_at)
        explore_fail("The queue is first in, first out.",
                     "Task %d was taken before task %d, and started after it.",
                     job->number, previous->number);
    job->trial->last_started = job;
}

static void check_start(const struct job *job)
{
    const struct trial *trial = job->trial;

    if (job->doomed)
        explore_fail(job->doomed, "Task %d should have been dropped, and yet it ran.",
                     job->number);
    if (job->on_caller && trial->settings.policy != POOL_CALLER_RUNS)
        explore_fail("A task runs on one of the pool's threads.",
                     "pool_submit ran task %d itself.", job->number);
    if (trial->declared_over && !job->on_caller)
        explore_fail("A pool is finished only when its last task has ended.",
                     "Task %d started after %s.", job->number, trial->declared_over);
    if (trial->running > trial->settings.max)
        explore_fail("The pool runs at most max tasks at once.",
                     "%zu are running, and max is %zu.", trial->running,
                     trial->settings.max);
    check_not_refused(job);
    check_order(job);
}

static bool is_released(void *job)
{
    return !((struct job *)job)->held;
}

static void run_job(void *arg)
{
    struct job *job = job_at(arg);
    struct trial *trial = job->trial;
    uint64_t self = UINT64_C(1) << explore_self();

    explore_note("task %d starts", job->number);
    if (job->started)
        explore_fail(runs_once, "Task %d ran twice.", job->number);
    job->started = true;
    job->on_caller = !job->answered_at && job->submitter == explore_self();
    bool on_worker = !job->on_caller && !(trial->own_threads & self);

    trial->running += on_worker;
    trial->workers |= on_worker ? self : 0;
    check_start(job);
    if (job->action)
        job->action(trial);
    if (job->on_caller)
        job->held = false;
    explore_until(is_released, job, EXPLORE_FOREVER, "its long task");
    explore_note("task %d ends", job->number);
    job->ended = true;
    trial->running -= on_worker;
    trial->ended++;
}

/* Submitting. */

struct moment {
    size_t gone, failures; /* gone: refused, or ended long ago */
    bool closed;
};

static void check_answer(const struct job *job, struct moment before)
{
    const struct trial *trial = job->trial;
    const char *status = name_of(job->status);
    size_t others = (size_t)trial->submitted - 1 - before.gone;
    bool found_full = job->status == POOL_FULL || job->on_caller;

    if (before.closed && job->status != POOL_CLOSED)
        explore_fail(
            "After a shutdown, pool_submit returns POOL_CLOSED under every policy.",
            "It returned %s for task %d.", status, job->number);
    if (job->status == POOL_CLOSED && !trial->closing)
        explore_fail("POOL_CLOSED means that shutdown has begun.",
                     "pool_submit returned it for task %d, with the pool still open.",
                     job->number);
    if (job->status >= POOL_NO_RESOURCES &&
        explore_failures_so_far() == before.failures)
        explore_fail("POOL_NO_RESOURCES means that malloc or pthread_create failed.",
                     "Neither failed, and pool_submit returned %s for task %d.", status,
                     job->number);
    if (job->status == POOL_FULL && trial->settings.policy != POOL_ABORT)
        explore_fail("Only the abort policy returns POOL_FULL.",
                     "pool_submit returned it for task %d.", job->number);
    if (found_full && others < trial_capacity(trial) &&
        (trial->exact || trial->settings.queue == POOL_UNBOUNDED))
        explore_fail(
            no_false_refusal,
            "Task %d was %s, though the pool had room. Other tasks in it: %zu.",
            job->number, job->on_caller ? "run by its caller" : "refused", others);
    check_not_refused(job);
}

struct job *trial_submit(struct trial *trial, bool held, void (*action)(struct trial *))
{
    struct job *job = &trial->jobs[trial->submitted++];
    struct moment before = {trial->forgotten + trial->refused,
                            explore_failures_so_far(), trial->closed};

    *job =
        (struct job){trial, trial->submitted, explore_self(), held, .action = action};
    job->submitted_at = trial->answers;
    explore_note("submit task %d", job->number);
    job->status = pool_submit(trial->pool, run_job, job);
    job->answered_at = ++trial->answers;
    explore_note("task %d: %s", job->number, name_of(job->status));
    check_answer(job, before);
    trial->taken += job->status == POOL_OK;
    trial->refused += job->status != POOL_OK;
    if (trial->settings.policy != POOL_DISCARD_OLDEST && !trial->closing &&
        trial->taken > trial->ended &&
        trial->taken - trial->ended > trial_capacity(trial))
        explore_fail(bounded, "With task %d it holds %zu, and max + queue is %zu.",
                     job->number, trial->taken - trial->ended, trial_capacity(trial));
    return job;
}

static struct job *oldest_unstarted(struct trial *trial)
{
    for (struct job *job = trial->jobs; job < trial->jobs + trial->submitted; job++)
        if (job->status == POOL_OK && !job->started && !job->doomed)
            return job;
    return NULL;
}

struct job *trial_oldest_queued(struct trial *trial)
{
    bool thread_is_free = trial->settings.max == 1 && trial->running == 0;

    for (struct job *job = oldest_unstarted(trial);; job++) {
        if (job->status != POOL_OK || job->started || job->doomed)
            continue;
        if (!thread_is_free)
            return job;
        thread_is_free = false; /* this one is the thread's */
    }
}

/* The rules speak of the library's policies. */
static enum rejection rejection_by(const struct trial *trial)
{
    static const enum executor_policy policies[] = {
        [POOL_ABORT] = EXECUTOR_ABORT,
        [POOL_CALLER_RUNS] = EXECUTOR_CALLER_RUNS,
        [POOL_DISCARD_OLDEST] = EXECUTOR_DISCARD_OLDEST,
        [POOL_BLOCK] = EXECUTOR_BLOCK,
    };

    return rules_reject(policies[trial->settings.policy], trial->load, false);
}

void trial_step(struct trial *trial)
{
    struct pool_settings settings = trial->settings;
    struct limits limits = {.core = settings.core,
                            .max = settings.max,
                            .queue = settings.queue,
                            .threads_first = settings.threads_first};
    enum verdict verdict = rules_admit(limits, trial->load);

    if (verdict == VERDICT_REFUSE && rejection_by(trial) == REJECTION_DISCARD_OLDEST) {
        if (settings.max > 1)
            trial_compare(trial);
        trial_oldest_queued(trial)->doomed =
            "Discard-oldest drops the task that has been queued longest, and not one "
            "that a thread is free for.";
        trial->dropped++;
    }
    const struct job *job = trial_submit(trial, true, NULL);

    if (verdict == VERDICT_REFUSE)
        return; /* trial_submit has checked that the pool holds no more than before */
    if (job->status != POOL_OK)
        explore_fail(
            no_false_refusal,
            "Task %d was refused, though the pool had room. Other tasks in it: %zu.",
            job->number, trial->load.in_flight);
    trial->load.threads += verdict == VERDICT_NEW_THREAD;
    trial->load.in_flight++;
}

/* Waiting for the pool. */

struct goal {
    const size_t *count;
    size_t least;
};

static bool is_reached(void *goal)
{
    return *((struct goal *)goal)->count >= ((struct goal *)goal)->least;
}

static bool reaches(const size_t *count, size_t least, const char *what)
{
    return explore_until(is_reached, &(struct goal){count, least}, PATIENCE_MS, what);
}

static _Noreturn void fail_stranded(struct trial *trial, size_t due)
{
    const struct job *job = oldest_unstarted(trial);

    explore_fail(
        "A task does not wait while a thread is free for it, or due to be started.",
        "Task %d was taken, but nothing starts it. Tasks running: %zu, and by the rule "
        "in pool.h at least %zu. Threads alive: %zu.",
        job ? job->number : 0, trial->running, due, explore_threads_alive());
}

void trial_expect_running(struct trial *trial, size_t least)
{
    if (!reaches(&trial->running, least, "a task to start"))
        fail_stranded(trial, least);
}

void trial_compare(struct trial *trial)
{
    size_t running = rules_running(trial->load), threads = trial->load.threads;

    trial_expect_running(trial, running);
    explore_settle();
    /* Threads that run no task are the pool's own business, so these bounds differ. */
    if (trial_workers_alive(trial) > threads)
        explore_fail(growth_rule,
                     "%zu threads have run tasks, where the rule gives %zu.",
                     trial_workers_alive(trial), threads);
    if (explore_threads_alive() < threads)
        explore_fail(growth_rule,
                     "Threads by that rule: %zu. Threads in this pool: %zu.", threads,
                     explore_threads_alive());
}

void trial_finish(struct trial *trial, size_t nth)
{
    size_t ended = trial->ended;
    struct job *job = trial->jobs;

    while (!job->started || !job->held || nth-- > 0)
        job++;
    explore_note("let task %d end", job->number);
    job->held = false;
    reaches(&trial->ended, ended + 1, "a task to end");
    explore_settle();
    trial->forgotten = trial->ended;
    trial->load.in_flight--;
}

void trial_release(struct trial *trial)
{
    bool any = false;

    for (int i = 0; i < trial->submitted; i++) {
        any |= trial->jobs[i].held && trial->jobs[i].status == POOL_OK;
        trial->jobs[i].held = false;
    }
    if (any)
        explore_note("let all tasks end");
}

void trial_drain(struct trial *trial)
{
    trial_release(trial);
    while (trial->ended + trial->dropped < trial->taken)
        if (!reaches(&trial->ended, trial->ended + 1, "the tasks to end"))
            fail_stranded(trial, 1);
    explore_settle();
    trial->forgotten = trial->ended;
    trial->load.in_flight = 0;
}

int trial_spawn(struct trial *trial, const char *name, void (*body)(void *))
{
    int thread = explore_spawn(name, body, trial);

    trial->own_threads |= UINT64_C(1) << thread;
    return thread;
}

static bool has_returned(void *thread)
{
    return !explore_is_alive(*(int *)thread);
}

void trial_expect_return(int thread, const char *promise, const char *call)
{
    if (!explore_until(has_returned, &thread, PATIENCE_MS, call))
        explore_fail(promise, "A caller is still waiting in %s.", call);
    explore_join(thread);
}

/* Beginning and ending. */

bool trial_begin(struct trial *trial, struct pool_settings settings, bool exact)
{
    if (trials[0] != trial)
        trials[trials[0] != NULL] = trial;
    trial->settings = settings;
    trial->exact = exact;
    memset(&trial->submitted, 0, sizeof *trial - offsetof(struct trial, submitted));
    trial->own_threads = 1;
    explore_note("pool_create");
    trial->pool = pool_create(settings);
    if (!trial->pool && explore_failures_so_far() == 0)
        explore_fail("pool_create returns a pool, unless there is no memory.",
                     "It returned NULL. Begin there: allocate a struct pool, keep the "
                     "settings in it, and call pthread_mutex_init and "
                     "pthread_cond_init.");
    return trial->pool != NULL;
}

void trial_shutdown(struct trial *trial)
{
    explore_note("pool_shutdown");
    trial->closing = true;
    pool_shutdown(trial->pool);
    trial->closed = true;
}

size_t trial_shutdown_now(struct trial *trial)
{
    explore_note("pool_shutdown_now");
    trial->closing = true;
    size_t dropped = pool_shutdown_now(trial->pool);

    explore_note("it dropped %zu", dropped);
    trial->closed = true;
    trial->dropped += dropped;
    return dropped;
}

static void declare_over(struct trial *trial, const char *event)
{
    if (trial->running > 0)
        explore_fail("A pool is finished only when its last task has ended.",
                     "%s while a task was running.", event);
    trial->declared_over = event;
}

bool trial_await(struct trial *trial, long timeout_ms)
{
    int64_t start = explore_now_ms();

    if (timeout_ms == AGES_MS)
        explore_note("pool_await for days");
    else
        explore_note("pool_await %ld ms", timeout_ms);
    bool finished = pool_await(trial->pool, timeout_ms);
    long long took = explore_now_ms() - start;

    explore_note("await: %s", finished ? "true" : "false");
    if (finished && !trial->closing)
        explore_fail("pool_await returns true only once the pool is shut down.",
                     "It returned true with the pool still open.");
    if (finished)
        declare_over(trial, "pool_await returned true");
    else if (took < timeout_ms - 1) /* a pool may count in whole milliseconds */
        explore_fail("pool_await returns false only when its time is up.",
                     "It gave up after %lld of its %ld ms.", took, timeout_ms);
    return finished;
}

void trial_end(struct trial *trial)
{
    trial_release(trial);
    explore_note("pool_destroy");
    trial->closing = true;
    pool_destroy(trial->pool);
    explore_note("destroy returns");
    declare_over(trial, "pool_destroy returned");
    if (trial->ended + trial->dropped == trial->taken)
        return;
    if (trial->dropped == 0)
        explore_fail(runs_once,
                     "Task %d was taken, and had not run when pool_destroy returned.",
                     oldest_unstarted(trial)->number);
    explore_fail("Every task that is taken either runs or is dropped, as pool.h says.",
                 "Taken: %zu. Ran: %zu. Said to be dropped: %zu.", trial->taken,
                 trial->ended, trial->dropped);
}
