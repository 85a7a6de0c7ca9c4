/* The task's side of a stop request: looking for it, and sleeping until it comes. */
#include "internal/pool.h"

bool executor_stop_requested(void)
{
    const struct worker *self = executor_worker_current();

    return self && (self->pool->stop_requested ||
                    (self->future && executor_future_is_cancelled(self->future)));
}

void executor_worker_nudge(struct worker *worker)
{
    struct executor *pool = worker->pool;

    pthread_mutex_lock(&pool->put_lock);
    waitlist_wake_about(&pool->nappers, &pool->config.clock, worker);
    pthread_mutex_unlock(&pool->put_lock);
}

/* No pool can ask this thread to stop, so it parks where nobody will unpark it. */
static void sleep_undisturbed(int64_t duration_ms)
{
    struct executor_clock clock = executor_system_clock();
    struct executor_parker alone;

    sem_init(&alone.permit, 0, 0);
    clock.park(clock.data, &alone, deadline_after(&clock, duration_ms));
    sem_destroy(&alone.permit);
}

enum executor_status executor_sleep(int64_t duration_ms)
{
    const struct worker *self = executor_worker_current();

    if (!self) {
        sleep_undisturbed(duration_ms);
        return EXECUTOR_OK;
    }
    struct executor *pool = self->pool;
    struct wait wait = {.deadline = deadline_after(&pool->config.clock, duration_ms),
                        .subject = self};
    bool in_time = duration_ms > 0;

    pthread_mutex_lock(&pool->put_lock);
    while (!executor_stop_requested() && in_time)
        in_time =
            waitlist_wait(&pool->nappers, &pool->put_lock, &pool->config.clock, &wait);
    pthread_mutex_unlock(&pool->put_lock);
    return executor_stop_requested() ? EXECUTOR_STOPPED : EXECUTOR_OK;
}
