/* What a pool can tell you about itself. */
#include "internal/pool.h"

struct executor_stats executor_get_stats(struct executor *pool)
{
    executor__lock(pool);
    struct executor_stats stats = pool->totals;
    stats.state = pool_terminated(pool) ? EXECUTOR_TERMINATED
                  : pool->shut_down     ? EXECUTOR_DRAINING
                                        : EXECUTOR_OPEN;
    stats.core_threads = pool->limits.core;
    stats.max_threads = pool->limits.max;
    stats.queue_capacity = pool->limits.queue;
    stats.threads = pool->load.threads;
    stats.running = rules_running(pool->load);
    stats.queued = rules_queued(pool->load);
    executor__unlock(pool);

    stats.unread_errors = atomic_load(&pool->futures->unread_errors);
    stats.failed = atomic_load(&pool->futures->failed); /* last, so never the smaller */
    stats.accepted = stats.running + stats.queued + stats.completed +
                     stats.ran_on_caller + stats.discarded + stats.handed_back;
    return stats;
}

struct executor_config executor_get_config(struct executor *pool)
{
    struct executor_config config = pool->config;
    struct executor_stats stats = executor_get_stats(pool);

    config.core_threads = stats.core_threads;
    config.max_threads = stats.max_threads;
    return config;
}

const char *executor_strerror(enum executor_status status)
{
    switch (status) {
    case EXECUTOR_OK:
        return "success";
    case EXECUTOR_FULL:
        return "the pool is full";
    case EXECUTOR_SHUT_DOWN:
        return "the pool is shut down";
    case EXECUTOR_NO_THREAD:
        return "cannot start a thread";
    case EXECUTOR_NO_MEMORY:
        return "out of memory";
    case EXECUTOR_INVALID:
        return "invalid setting or argument";
    case EXECUTOR_TIMED_OUT:
        return "timed out";
    case EXECUTOR_WOULD_DEADLOCK:
        return "the thread would wait for itself";
    case EXECUTOR_STOPPED:
        return "asked to stop";
    }
    return "unknown status";
}
