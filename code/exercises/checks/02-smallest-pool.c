/* Waiters watch a pool while its tasks start and end. Main plays the worker.
 *
 * Scheduled: queued running
 */
#include "marker.h"

enum {
    MOST_WAITERS = 3,
    PATIENCE_MS = 100,
};

static const struct story {
    const char *text;
    size_t queued, running, waiters;
    bool late_task, slow_tasks;
} stories[] = {
    {"a thread calls wait_until_idle", 0, 0, .waiters = 1},
    {"a thread calls wait_until_idle", 1, 0, .waiters = 1},
    {"a thread calls wait_until_idle", 0, 2, .waiters = 1},
    {"a thread waits while the tasks take their time", 1, 1, 1, .slow_tasks = true},
    {"two threads call wait_until_idle", 0, 1, .waiters = 2},
    {"three threads call wait_until_idle", 0, 1, .waiters = 3},
    {"another task arrives while a thread waits", 0, 1, 1, .late_task = true},
    {"another task arrives while two threads wait", 0, 1, 2, .late_task = true},
};

static const struct story *story;
static struct counted_pool pool;
static size_t still_waiting;
static size_t idle_spells; /* that a new task has ended */

static bool is_idle(void)
{
    return pool.queued == 0 && pool.running == 0;
}

static void wait_for_pool(void *unused)
{
    size_t spells_before = idle_spells;

    (void)unused;
    wait_until_idle(&pool);
    explore_note("returns");
    expect_unlocked();
    expect(is_idle() || idle_spells > spells_before,
           "returned with %zu queued and %zu running" SHOULD "wait until both are 0",
           pool.queued, pool.running);
    still_waiting--;
}

static void expect_counts(size_t queued, size_t running)
{
    expect(pool.queued == queued && pool.running == running,
           "left the counts at %zu queued and %zu running" SHOULD
           "leave them at %zu and %zu",
           pool.queued, pool.running, queued, running);
}

/* Ends every task, one at a time. The late one arrives before any of them, or last. */
static void work(void)
{
    size_t queued = story->queued, running = story->running;
    bool late = story->late_task;

    while (queued + running > 0 || late) {
        if (story->slow_tasks)
            explore_settle();
        await_unlocked();
        expect_counts(queued, running);
        if (late && (is_idle() || explore_choose(2))) {
            explore_note("a task is queued");
            idle_spells += is_idle();
            pool.queued = ++queued;
            late = false;
        } else if (running == 0) {
            explore_note("a task starts");
            pool.queued = --queued;
            pool.running = ++running;
        } else {
            explore_note("a task ends");
            task_ended(&pool);
            expect_unlocked();
            expect_counts(queued, --running);
        }
    }
}

static bool all_have_returned(void *unused)
{
    (void)unused;
    return still_waiting == 0;
}

static void play(void *unused)
{
    static const char *const names[MOST_WAITERS] = {"waiter 1", "waiter 2", "waiter 3"};

    pool = (struct counted_pool){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                                 story->queued, story->running};
    idle_spells = 0;
    still_waiting = story->waiters;
    for (size_t i = 0; i < story->waiters && i < MOST_WAITERS; i++)
        explore_spawn(names[i], wait_for_pool, NULL);
    work();
    explore_until(all_have_returned, unused, PATIENCE_MS, "the waiters");
    expect(still_waiting == 0,
           "left %zu asleep beside an idle pool" SHOULD "let every waiter return",
           still_waiting);
}

void check(void)
{
    for (story = stories; story < stories + sizeof stories / sizeof *stories; story++) {
        given("the pool has %zu queued and %zu running, and %s", story->queued,
              story->running, story->text);
        try_schedules(play, NULL, &pool.lock);
    }
}
