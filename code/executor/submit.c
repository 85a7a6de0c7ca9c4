/* The way in: ask the rules, and if they refuse, apply the rejection policy. */
#include "internal/context.h"
#include "internal/pool.h"

/* Needs put_lock. Tasks that have finished unnoticed can only make more room, so if
 * the old count finds a place in the buffer, there is no need to fetch the new one. */
static enum verdict ask_rules(struct executor *pool)
{
    enum verdict verdict = rules_admit(pool->limits, pool->load);

    if (verdict == VERDICT_IDLE_THREAD || verdict == VERDICT_QUEUE)
        return verdict;
    pool_catch_up(pool);
    return rules_admit(pool->limits, pool->load);
}

/* Needs put_lock. Does what the rules say; sets *buffered if a worker must fetch it. */
static inline enum executor_status
admit(struct executor *pool, const struct executor_task *task, bool *buffered)
{
    enum executor_status status = EXECUTOR_OK;

    if (pool->shut_down)
        return EXECUTOR_SHUT_DOWN;
    switch (ask_rules(pool)) {
    case VERDICT_NEW_THREAD:
        status = executor_worker_start(pool, *task);
        break;
    case VERDICT_IDLE_THREAD:
    case VERDICT_QUEUE:
        *buffered = buffer_push(&pool->buffer, task);
        status = *buffered ? EXECUTOR_OK : EXECUTOR_NO_MEMORY;
        break;
    case VERDICT_REFUSE:
        status = EXECUTOR_FULL;
        break;
    }
    if (status == EXECUTOR_OK)
        pool->load.in_flight++;
    return status;
}

/* Needs both locks. Asks the rules again each time a slot may have come free. */
static enum executor_status
admit_when_room(struct executor *pool, const struct executor_task *task, bool *buffered)
{
    struct wait wait = {
        .deadline = deadline_after(&pool->config.clock, pool->config.block_timeout_ms)};
    enum executor_status status = EXECUTOR_FULL;
    bool in_time = true;

    pool->occupants++;
    pool->blocked++;
    while (status == EXECUTOR_FULL && in_time) {
        in_time = pool_wait(pool, &pool->submitters, &wait);
        status = admit(pool, task, buffered);
    }
    if (status == EXECUTOR_NO_THREAD || status == EXECUTOR_NO_MEMORY)
        waitlist_wake_oldest(&pool->submitters, &pool->config.clock); /* slot unused */
    pool->blocked--;
    pool_vacate(pool);
    return status;
}

/* Needs both locks. Queues *task and replaces it with the task that waited longest. */
static bool swap_for_oldest(struct executor *pool, struct executor_task *task)
{
    if (!buffer_push(&pool->buffer, task))
        return false;
    *task = buffer_remove(&pool->buffer, rules_queued(pool->load) + 1);
    return true;
}

/* Needs put_lock, and a pool that was full a moment ago. Two policies act on the queue,
 * so they hold the workers still and make sure. On EXECUTOR_FULL, *task is the loser.
 */
static enum executor_status make_room(struct executor *pool, struct executor_task *task,
                                      bool *buffered)
{
    bool block = pool->config.policy == EXECUTOR_BLOCK && !on_own_worker(pool);

    if (!block && pool->config.policy != EXECUTOR_DISCARD_OLDEST)
        return EXECUTOR_FULL;
    pool_lock_taking(pool);
    enum executor_status status = admit(pool, task, buffered);
    if (status == EXECUTOR_FULL && block)
        status = admit_when_room(pool, task, buffered);
    else if (status == EXECUTOR_FULL && !swap_for_oldest(pool, task))
        status = EXECUTOR_NO_MEMORY;
    pool_unlock_taking(pool);
    return status;
}

/* Needs put_lock, and releases it before any of the user's code runs. */
static enum executor_status reject(struct executor *pool, struct executor_task task,
                                   enum executor_status why)
{
    enum executor_policy policy = pool->config.policy;

    if (policy == EXECUTOR_ABORT || policy == EXECUTOR_BLOCK ||
        policy == EXECUTOR_CALLBACK) {
        pool->totals.rejected++;
        pthread_mutex_unlock(&pool->put_lock);
        return why;
    }
    if (policy == EXECUTOR_CALLER_RUNS && why == EXECUTOR_FULL) {
        pool->totals.ran_on_caller++;
        pthread_mutex_unlock(&pool->put_lock);
        task.run(task.arg);
        task_report(task, EXECUTOR_RAN);
        return EXECUTOR_OK;
    }
    pool->totals.discarded++;
    pthread_mutex_unlock(&pool->put_lock);
    task_report(task, EXECUTOR_DISCARDED);
    return EXECUTOR_OK;
}

static enum executor_status offer(struct executor *pool, struct executor_task *task)
{
    bool buffered = false;

    lock_briefly(&pool->put_lock);
    enum executor_status status = admit(pool, task, &buffered);
    if (status == EXECUTOR_FULL) {
        pool->totals.found_full++;
        status = make_room(pool, task, &buffered);
    }
    if (status == EXECUTOR_FULL || status == EXECUTOR_SHUT_DOWN)
        return reject(pool, *task, status);
    pool_unlock_and_wake(pool, buffered);
    return status;
}

static enum executor_status offer_with_context(struct executor *pool,
                                               const struct executor_task *own)
{
    struct executor_task task = *own;
    enum executor_status status = executor_context_wrap(&pool->config.context, &task);

    if (status != EXECUTOR_OK)
        return status;
    status = offer(pool, &task);
    if (status != EXECUTOR_OK)
        executor_context_unwrap(task.arg);
    return status;
}

enum executor_status executor_submit(struct executor *pool, executor_run_fn *run,
                                     void *arg, executor_done_fn *done)
{
    const struct executor_config *config = &pool->config;
    struct executor_task task = {run, arg, done};
    bool has_callback = config->policy == EXECUTOR_CALLBACK;

    if (!run)
        return EXECUTOR_INVALID;
    enum executor_status status =
        config->context.capture ? offer_with_context(pool, &task) : offer(pool, &task);

    /* Asked last, so that it sees the user's own task and not a wrapper. */
    if (has_callback && (status == EXECUTOR_FULL || status == EXECUTOR_SHUT_DOWN))
        return config->on_reject(task, status, config->reject_data);
    return status;
}

enum executor_status executor_execute(struct executor *pool, executor_run_fn *run,
                                      void *arg)
{
    return executor_submit(pool, run, arg, NULL);
}
