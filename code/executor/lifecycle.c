/* Creating, resizing, shutting down and destroying a pool. */
#include "internal/context.h"
#include "internal/pool.h"

#include <errno.h>
#include <string.h>

static const struct executor_task no_task = {0};

static enum executor_status prestart(struct executor *pool)
{
    enum executor_status status = EXECUTOR_OK;

    pool_lock(pool);
    while (status == EXECUTOR_OK && pool->load.threads < pool->limits.core)
        status = executor_worker_start(pool, no_task);
    pool_unlock(pool);
    return status;
}

enum executor_status executor_create(struct executor **pool,
                                     const struct executor_config *config)
{
    *pool = NULL;
    if (executor_config_problem(config))
        return EXECUTOR_INVALID;

    struct executor *made = malloc(sizeof *made);
    struct future_desk *desk = made ? executor_desk_create(config) : NULL;
    if (!desk) {
        free(made);
        return EXECUTOR_NO_MEMORY;
    }
    *made = (struct executor){
        .config = *config,
        .desk = desk,
        .put_lock = PTHREAD_MUTEX_INITIALIZER,
        .take_lock = PTHREAD_MUTEX_INITIALIZER,
        .limits = rules_limits(config),
    };
    memcpy(made->name_prefix, config->name_prefix, strlen(config->name_prefix) + 1);
    made->config.name_prefix = made->name_prefix;
    buffer_init(&made->buffer);

    enum executor_status status = config->prestart ? prestart(made) : EXECUTOR_OK;
    if (status == EXECUTOR_OK) {
        *pool = made;
    } else {
        int cause = errno;
        executor_destroy(made);
        errno = cause;
    }
    return status;
}

/* Needs both locks. A limit has fallen or shutdown has begun, so idle threads may have
 * to go, and those that stay may now have a keep-alive to watch. */
static void reconsider_idle_threads(struct executor *pool)
{
    while (rules_idle(pool->load) > 0 &&
           rules_must_retire(pool->limits, pool->load, pool->shut_down)) {
        pool->load.threads--;
        pool->dismissed++;
    }
    pool->waking += waitlist_wake_all(&pool->sleepers, &pool->config.clock);
}

enum executor_status executor_resize(struct executor *pool, size_t core_threads,
                                     size_t max_threads)
{
    struct executor_config wanted = pool->config;
    enum executor_status status = EXECUTOR_OK;

    wanted.core_threads = core_threads;
    wanted.max_threads = max_threads;
    if (executor_config_problem(&wanted))
        return EXECUTOR_INVALID;

    pool_lock(pool);
    bool lowered = core_threads < pool->limits.core || max_threads < pool->load.threads;
    pool->limits.core = core_threads;
    pool->limits.max = max_threads;
    if (lowered)
        reconsider_idle_threads(pool);
    waitlist_wake_all(&pool->submitters, &pool->config.clock);
    while (status == EXECUTOR_OK && rules_start_for_backlog(pool->limits, pool->load))
        status = executor_worker_start(pool, no_task);
    pool_unlock(pool);
    return status;
}

/* Needs both locks. */
static void close_to_new_tasks(struct executor *pool)
{
    pool->shut_down = true;
    reconsider_idle_threads(pool);
    waitlist_wake_all(&pool->submitters, &pool->config.clock);
    pool_announce_if_idle(pool);
}

void executor_shutdown(struct executor *pool)
{
    pool_lock(pool);
    close_to_new_tasks(pool);
    pool_unlock(pool);
}

/* Needs both locks, and releases them around each callback. No worker comes for these
 * tasks meanwhile: they are no longer in flight, so each retires as it finishes. */
static void hand_back(struct executor *pool, size_t count, executor_receive_fn *receive,
                      void *data)
{
    pool->load.in_flight -= count;
    pool->totals.handed_back += count;
    pool->occupants++;
    pool->handing_back = true;
    pool->hander = pthread_self();
    for (; count > 0; count--) {
        struct executor_task task = buffer_remove(&pool->buffer, count);

        pool_unlock(pool);
        if (pool->config.context.capture)
            task = executor_context_unwrap(task.arg);
        if (!task.done && receive)
            receive(task, data);
        task_report(task, EXECUTOR_HANDED_BACK);
        pool_lock(pool);
    }
    pool->handing_back = false;
    pool_vacate(pool);
}

size_t executor_shutdown_now(struct executor *pool, executor_receive_fn *receive,
                             void *data)
{
    pool_lock(pool);
    close_to_new_tasks(pool);
    pool->stop_requested = true;
    waitlist_wake_all(&pool->nappers, &pool->config.clock);

    size_t queued = rules_queued(pool->load);
    if (queued > 0)
        hand_back(pool, queued, receive, data);
    pool_unlock(pool);
    return queued;
}

/* Needs both locks. */
static bool would_wait_for_itself(const struct executor *pool)
{
    return on_own_worker(pool) ||
           (pool->handing_back && pthread_equal(pool->hander, pthread_self()));
}

/* Waits for the first moment of idleness from now on, or else for termination. */
static enum executor_status wait_until(struct executor *pool, bool for_idle,
                                       int64_t timeout_ms)
{
    struct wait wait = {.deadline = deadline_after(&pool->config.clock, timeout_ms)};
    bool in_time = timeout_ms > 0;

    pool_lock(pool);
    uint64_t moments_before = pool->idle_moments;
    enum executor_status status =
        would_wait_for_itself(pool) ? EXECUTOR_WOULD_DEADLOCK : EXECUTOR_TIMED_OUT;
    while (status == EXECUTOR_TIMED_OUT) {
        bool was_idle = pool_idle(pool) || pool->idle_moments != moments_before;

        if (for_idle ? was_idle : pool_terminated(pool))
            status = EXECUTOR_OK;
        else if (in_time)
            in_time = pool_wait(pool, &pool->awaiters, &wait);
        else
            break;
    }
    pool_unlock(pool);
    return status;
}

enum executor_status executor_wait_idle(struct executor *pool, int64_t timeout_ms)
{
    return wait_until(pool, true, timeout_ms);
}

enum executor_status executor_await(struct executor *pool, int64_t timeout_ms)
{
    return wait_until(pool, false, timeout_ms);
}

enum executor_status executor_destroy(struct executor *pool)
{
    if (!pool)
        return EXECUTOR_OK;
    if (executor_await(pool, 0) == EXECUTOR_WOULD_DEADLOCK)
        return EXECUTOR_WOULD_DEADLOCK;
    executor_shutdown(pool);
    executor_await(pool, EXECUTOR_FOREVER);
    executor_worker_join(pool->last_retired);
    executor_desk_release(pool->desk);
    buffer_rewind(&pool->buffer);
    pthread_mutex_destroy(&pool->take_lock);
    pthread_mutex_destroy(&pool->put_lock);
    free(pool);
    return EXECUTOR_OK;
}
