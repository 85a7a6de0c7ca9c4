/* The life of a worker: start, take tasks, sleep between them, retire. */
#include "internal/os.h"
#include "internal/pool.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    HANG_BACK_NS = 2000,
    MOST_CLOCK_READS = 200, /* in case the clock is coarse, or frozen by a test */
};

static _Thread_local struct worker *current_worker;

struct worker *executor_worker_current(void)
{
    return current_worker;
}

const char *executor_thread_name(void)
{
    return current_worker ? current_worker->name : NULL;
}

/* Needs both locks. Returns false if this worker should retire. */
static bool wait_for_task(struct executor *pool, struct executor_task *task)
{
    struct wait wait = {.deadline = EXECUTOR_FOREVER};
    bool timed_out = false;

    while (pool->dismissed == 0) {
        if (buffer_has_task(&pool->buffer)) {
            *task = buffer_pop(&pool->buffer);
            return true;
        }
        buffer_rewind(&pool->buffer);
        if (!rules_may_time_out(pool->limits, pool->load)) {
            wait.deadline = EXECUTOR_FOREVER;
        } else if (timed_out) {
            pool->load.threads--;
            return false;
        } else if (wait.deadline == EXECUTOR_FOREVER) {
            wait.deadline =
                deadline_after(&pool->config.clock, pool->config.keep_alive_ms);
        }
        timed_out = !pool_wait(pool, &pool->sleepers, &wait);
        if (!timed_out)
            pool->waking--;
    }
    pool->dismissed--;
    return false;
}

/* Needs both locks. Frees the task's slot; returns false if this worker retires. */
static bool finish_task(struct executor *pool)
{
    count_up(&pool->finished);
    pool_catch_up(pool);
    waitlist_wake_oldest(&pool->submitters, &pool->config.clock);

    /* A thread per task leaves before anyone hears, so that it is never reused. */
    bool per_task =
        pool->config.keep_alive_ms == 0 && pool->limits.max == EXECUTOR_UNBOUNDED;
    bool retire = rules_must_retire(pool->limits, pool->load, pool->shut_down) ||
                  (per_task && rules_may_time_out(pool->limits, pool->load));
    if (retire)
        pool->load.threads--;
    return !retire;
}

/* Needs both locks, and releases them. Returns false if there is no next task. */
static bool take_slowly(struct executor *pool, struct executor_task *task, bool staying)
{
    pool_announce_if_idle(pool);
    staying = staying && wait_for_task(pool, task);

    bool task_waits = buffer_has_task(&pool->buffer);
    pool_unlock_taking(pool);
    pool_unlock_and_wake(pool, task_waits);
    return staying;
}

/* Returns true, holding take_lock alone, if a task is there for the taking. Nobody
 * need be woken for the ones behind it: whoever pushed them has seen to that. */
static bool lock_if_routine(struct executor *pool)
{
    lock_briefly(&pool->take_lock);
    if (pool->routine && buffer_has_task(&pool->buffer))
        return true;
    pthread_mutex_unlock(&pool->take_lock);
    return false;
}

/* Needs take_lock, and releases it. */
static bool take_quickly(struct executor *pool, struct executor_task *task)
{
    *task = buffer_pop(&pool->buffer);
    bool caught_up = buffer_seems_empty(&pool->buffer);
    pthread_mutex_unlock(&pool->take_lock);

    if (caught_up)
        current_worker->hang_back_until = executor_os_now() + HANG_BACK_NS;
    return true;
}

/* Each look at the tail pulls a cache line away from the submitter. So a busy worker
 * that has caught up lets a moment pass before it looks again, and finds many tasks
 * instead of one. Any task but the tiniest has used that moment up already. */
static void hang_back(struct worker *self)
{
    for (int looks = 0; self->hang_back_until && looks < MOST_CLOCK_READS; looks++)
        if (executor_os_now() >= self->hang_back_until)
            break;
    self->hang_back_until = 0;
}

/* Finishes a task and takes the next in one step. */
static bool after_plain_task(struct executor *pool, struct executor_task *task)
{
    if (lock_if_routine(pool)) {
        count_up(&pool->finished);
        return take_quickly(pool, task);
    }
    pool_lock(pool);
    return take_slowly(pool, task, finish_task(pool));
}

/* Two steps, with `done` between: after the slot is free, so that whoever hears can
 * use it, and before the next task is taken, so that another worker can have that. */
static bool after_task_with_done(struct executor *pool, struct executor_task *task)
{
    bool staying = true;

    if (lock_if_routine(pool)) {
        count_up(&pool->finished);
        pool->reporting++;
        pthread_mutex_unlock(&pool->take_lock);
    } else {
        pool_lock(pool);
        staying = finish_task(pool);
        pool->reporting++;
        pool_unlock(pool);
    }
    task->done(task->arg, EXECUTOR_RAN);

    if (staying && lock_if_routine(pool)) {
        pool->reporting--;
        return take_quickly(pool, task);
    }
    pool_lock(pool);
    pool->reporting--;
    return take_slowly(pool, task, staying);
}

static void run_tasks(struct worker *self)
{
    struct executor *pool = self->pool;
    struct executor_task task = self->first_task;
    bool working = true;

    if (!task.run) {
        pool_lock(pool);
        working = take_slowly(pool, &task, true);
    }
    while (working) {
        task.run(task.arg);
        hang_back(self);
        working = task.done ? after_task_with_done(pool, &task)
                            : after_plain_task(pool, &task);
    }
}

/* Each worker joins the one that left before it, so no reaper thread is needed. */
static void retire(struct worker *self)
{
    struct executor *pool = self->pool;

    pool_lock(pool);
    struct worker *previous = pool->last_retired;
    pool->last_retired = self;
    pool_vacate(pool);
    pool_unlock(pool);
    executor_worker_join(previous);
}

static void take_name(struct worker *self)
{
    const char *prefix = self->pool->name_prefix;
    char number[21];

    snprintf(number, sizeof number, "%" PRIu64, self->number);
    snprintf(self->name, sizeof self->name, "%s%s", prefix, number);
    executor_os_name_thread(prefix, number);
}

static void *worker_main(void *arg)
{
    struct worker *self = arg;
    const struct executor_config *config = &self->pool->config;

    current_worker = self;
    take_name(self);
    if (config->on_thread_start)
        config->on_thread_start(config->thread_data);
    run_tasks(self);
    if (config->on_thread_stop)
        config->on_thread_stop(config->thread_data);
    retire(self);
    return NULL;
}

enum executor_status executor_worker_start(struct executor *pool,
                                           struct executor_task first_task)
{
    struct worker *worker = malloc(sizeof *worker);

    if (!worker)
        return EXECUTOR_NO_MEMORY;
    *worker = (struct worker){.pool = pool,
                              .number = pool->totals.threads_started + 1,
                              .first_task = first_task};
    int error = executor_os_start_thread(&worker->thread, pool->config.stack_size,
                                         worker_main, worker);
    if (error) {
        free(worker);
        errno = error;
        return EXECUTOR_NO_THREAD;
    }
    pool->occupants++;
    pool->totals.threads_started++;
    if (++pool->load.threads > pool->totals.peak_threads)
        pool->totals.peak_threads = pool->load.threads;
    return EXECUTOR_OK;
}

void executor_worker_join(struct worker *worker)
{
    if (worker) {
        pthread_join(worker->thread, NULL);
        free(worker);
    }
}
