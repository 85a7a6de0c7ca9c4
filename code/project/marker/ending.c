/* The stories of stages 6 to 8: threads that leave, shutdown, and calls that fail. */
#include "cases.h"

/* For a wait of KEEP_ALIVE_MS. It leaves room for a pool that looks only now and then.
 */
enum {
    FAR_TOO_LONG_MS = 5 * KEEP_ALIVE_MS
};

static const char *const leaves_on_time =
    "A thread above core leaves after idling for keep_alive_ms.";

static bool is_at_core(void *arg)
{
    const struct trial *trial = arg;

    return trial_workers_alive(trial) <= trial->settings.core;
}

static void grow_to_max(struct trial *trial)
{
    explore_early_timeouts(false);
    marker_fill(trial);
    trial_compare(trial);
}

static void expect_shrinking(struct trial *trial)
{
    int64_t start = explore_now_ms();

    trial_drain(trial);
    explore_sleep_ms(KEEP_ALIVE_MS - 150);
    explore_settle();
    long long idle = explore_now_ms() - start;

    if (idle < KEEP_ALIVE_MS && trial_workers_alive(trial) < trial->settings.max)
        explore_fail(leaves_on_time,
                     "A thread left too soon: it had been idle for at most %lld ms.",
                     idle);
    if (!explore_until(is_at_core, trial, FAR_TOO_LONG_MS, "threads to leave"))
        explore_fail(leaves_on_time,
                     "Long after that, threads still alive: %zu. Core is %zu.",
                     trial_workers_alive(trial), trial->settings.core);
    explore_sleep_ms(KEEP_ALIVE_MS + 150);
    explore_settle();
    if (explore_threads_alive() < trial->settings.core)
        explore_fail("An idle pool keeps its core threads.",
                     "Threads still alive: %zu. Core is %zu.", explore_threads_alive(),
                     trial->settings.core);
    trial->load.threads = trial->settings.core;
}

static void shrink(struct trial *trial)
{
    for (int round = 0; round < 2; round++) {
        grow_to_max(trial);
        if (round == 1)
            explore_sleep_ms(KEEP_ALIVE_MS); /* time at work is not time idle */
        expect_shrinking(trial);
    }
}

const struct story story_shrink = {"Grow the pool to max and leave it idle, twice.",
                                   shrink, false};

static void idle_until_keep_alive(struct trial *trial)
{
    grow_to_max(trial);
    trial_drain(trial);
    explore_early_timeouts(true);
    if (explore_choose(2) == 0)
        explore_sleep_ms(KEEP_ALIVE_MS);
}

const struct story story_leave_or_destroy = {
    "Destroy the pool just as its idle threads time out.", idle_until_keep_alive,
    false};

static void leave_or_take(struct trial *trial)
{
    struct pool_settings settings = trial->settings;
    size_t at_once = settings.threads_first || settings.queue == 0 ? settings.max
                     : settings.core                               ? settings.core
                                                                   : 1;

    idle_until_keep_alive(trial);
    for (size_t tasks = 1; tasks <= trial_capacity(trial); tasks++) {
        marker_submit_held(trial);
        if (explore_choose(2) == 0)
            trial_expect_running(trial, tasks < at_once ? tasks : at_once);
    }
    trial_expect_running(trial, settings.max);
    trial_drain(trial);
}

const struct story story_leave_or_take = {
    "Submit long tasks just as the idle threads time out.", leave_or_take, false};

/* Shutdown. */

static void shut_down_either_way(struct trial *trial)
{
    if (explore_choose(2) == 0)
        trial_shutdown(trial);
    else
        trial_shutdown_now(trial);
}

static void shut_down(struct trial *trial)
{
    marker_fill(trial);
    trial_shutdown(trial);
    marker_submit_held(trial);
    trial_shutdown(trial);
    trial_drain(trial);
    marker_submit_held(trial);
}

const struct story story_shutdown = {"Fill the pool, shut it down, and submit more.",
                                     shut_down, false};

static void shut_down_now(struct trial *trial)
{
    const char *promise = "pool_shutdown_now drops the tasks that no thread is free "
                          "for, and returns how many.";

    if (explore_choose(2) == 1) { /* so that the threads are waking, and not starting */
        marker_fill(trial);
        trial_drain(trial);
    }
    for (unsigned n = explore_choose((unsigned)trial_capacity(trial)) + 1; n > 0; n--)
        trial_step(trial);
    if (explore_choose(3) == 2)
        trial_shutdown(trial);
    for (size_t queued = rules_queued(trial->load), call = 0; call < 2;
         call++, queued = 0) {
        size_t dropped = trial_shutdown_now(trial);

        if (dropped != queued)
            explore_fail(promise,
                         "It returned %zu. Tasks with no thread free for them: %zu.",
                         dropped, queued);
        while (trial->settings.max == 1 && dropped-- > 0)
            trial_oldest_queued(trial)->doomed = promise;
    }
    marker_submit_held(trial);
    trial_drain(trial);
    trial_await(trial, AGES_MS);
}

const struct story story_shutdown_now = {
    "Submit long tasks, and call pool_shutdown_now at once.", shut_down_now, false};

static void shut_down_blocked(struct trial *trial)
{
    const char *promise = "A shutdown wakes blocked submitters, who get POOL_CLOSED.";

    marker_fill(trial);
    int first = trial_spawn(trial, "submitter 1", marker_submit_held);
    int second = trial_spawn(trial, "submitter 2", marker_submit_held);

    if (explore_choose(2) == 0)
        trial_compare(trial);
    shut_down_either_way(trial);
    trial_expect_return(first, promise, "pool_submit");
    trial_expect_return(second, promise, "pool_submit");
    if (trial->refused != 2)
        explore_fail(
            promise,
            "The pool was full until it shut down, and yet it took another task.");
}

const struct story story_shutdown_blocked = {
    "Fill the pool, so that two submitters block. Then shut it down.",
    shut_down_blocked, false};

static void shut_down_racing(struct trial *trial)
{
    trial_submit(trial, false, NULL);
    int submitter = trial_spawn(trial, "submitter", marker_submit_two);

    explore_point();
    shut_down_either_way(trial);
    trial_await(trial, AGES_MS);
    explore_join(submitter);
}

const struct story story_shutdown_race = {
    "Shut down and await the pool while another thread submits.", shut_down_racing,
    false};

static void task_shuts_down(struct trial *trial)
{
    trial_submit(trial, false, shut_down_either_way);
    marker_submit_two(trial);
    trial_await(trial, AGES_MS);
}

const struct story story_task_shuts_down = {
    "A task shuts down its own pool, which main awaits.", task_shuts_down, false};

static void await_for_ages(void *trial)
{
    trial_await(trial, AGES_MS);
}

static const char *const await_returns =
    "pool_await returns true once the pool is shut down and its last task has ended.";

static void await_twice(struct trial *trial)
{
    for (unsigned n = explore_choose(3); n > 0; n--)
        trial_step(trial);
    int first = trial_spawn(trial, "waiter 1", await_for_ages);
    int second = trial_spawn(trial, "waiter 2", await_for_ages);

    if (explore_choose(2) == 0)
        explore_settle();
    shut_down_either_way(trial);
    trial_release(trial);
    trial_expect_return(first, await_returns, "pool_await");
    trial_expect_return(second, await_returns, "pool_await");
}

const struct story story_await_twice = {
    "Two threads await the pool, which is then shut down.", await_twice, false};

static const char *const await_gives_up = "pool_await returns false after timeout_ms.";

static void await_in_vain(void *trial)
{
    int64_t start = explore_now_ms();

    trial_await(trial, KEEP_ALIVE_MS);
    if (explore_now_ms() - start > FAR_TOO_LONG_MS)
        explore_fail(await_gives_up, "Asked to wait %d ms, it waited %lld.",
                     KEEP_ALIVE_MS, (long long)(explore_now_ms() - start));
}

static void await_each_state(struct trial *trial)
{
    explore_early_timeouts(false);
    trial_expect_return(trial_spawn(trial, "waiter 1", await_in_vain), await_gives_up,
                        "pool_await");
    marker_fill(trial);
    trial_shutdown(trial);
    trial_await(trial, 0);
    trial_expect_return(trial_spawn(trial, "waiter 2", await_in_vain), await_gives_up,
                        "pool_await");
    trial_release(trial);
    if (!trial_await(trial, PATIENCE_MS) || !trial_await(trial, KEEP_ALIVE_MS))
        explore_fail(await_returns, "Every task had ended, and it returned false.");
}

const struct story story_await = {
    "Await a pool that is open; then shut down but busy; then finished.",
    await_each_state, false};

/* Compares two waits, so that a pool that polls slowly is not blamed for that. */
static void await_disturbed(struct trial *trial)
{
    long long took[2];

    grow_to_max(trial);
    trial_shutdown(trial);
    for (int round = 0; round < 2; round++) {
        int64_t start = explore_now_ms();
        int waiter = trial_spawn(trial, round ? "waiter 2" : "waiter 1", await_in_vain);

        if (round == 1) {
            explore_sleep_ms(KEEP_ALIVE_MS - 100);
            trial_finish(trial, 0);
        }
        trial_expect_return(waiter, await_gives_up, "pool_await");
        took[round] = explore_now_ms() - start;
    }
    if (took[1] > took[0] + KEEP_ALIVE_MS / 2)
        explore_fail(
            await_gives_up,
            "Woken part of the way through %d ms, it started over, and took %lld ms.",
            KEEP_ALIVE_MS, took[1]);
}

const struct story story_await_timeout = {
    "Await a busy pool twice. The second time, one of its two tasks ends meanwhile.",
    await_disturbed, false};

/* Failures. */

static void use_once(struct trial *trial)
{
    explore_failures(false);
    trial_submit(trial, false, NULL);
    trial_drain(trial);
}

const struct story story_no_pool = {"Create a pool while malloc may fail.", use_once,
                                    true};

static void shortage(struct trial *trial)
{
    int other =
        explore_choose(2) == 1 ? trial_spawn(trial, "submitter", marker_submit_two) : 0;

    explore_failures(true);
    marker_submit_two(trial);
    if (other)
        explore_join(other);
    trial_drain(trial);

    explore_failures(false);
    for (size_t i = 0; i < trial_capacity(trial); i++)
        marker_submit_held(trial);
    trial_expect_running(trial, trial->settings.max);
    explore_failures(true);
    if (explore_choose(2) == 1)
        trial_shutdown_now(trial);
}

const struct story story_shortage = {"Submit while malloc and pthread_create may fail. "
                                     "Once they work again, fill the pool.",
                                     shortage, false};

static void full_shortage(struct trial *trial)
{
    explore_failures(true);
    for (size_t i = 0; i < trial_capacity(trial) + 2; i++)
        marker_submit_held(trial);
    if (trial->settings.policy == POOL_DISCARD_OLDEST &&
        trial->taken > trial_capacity(trial))
        trial->dropped = trial->taken - trial_capacity(trial);
    trial_drain(trial);
}

const struct story story_full_shortage = {
    "Overfill the pool with long tasks while malloc and pthread_create may fail.",
    full_shortage, false};
