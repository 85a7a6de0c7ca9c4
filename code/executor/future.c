/* A future is an ordinary task whose `run` keeps the result and whose `done` announces
 * it. Its progress is one word of flags, each set once, so of two threads that race,
 * exactly one sees the other's flag. A lock is needed only when somebody waits. */
#include "internal/future.h"
#include "internal/pool.h"

#include <errno.h>

enum {
    STARTED = 1 << 0,   /* a thread has come to run it */
    CANCELLED = 1 << 1, /* executor_future_cancel was called */
    PREVENTED = 1 << 2, /* ...in time, so it will never run */
    COMPLETE = 1 << 3,  /* `done` was called: outcome, error and value are final */
    WATCHED = 1 << 4,   /* `done` must take the lock, as a thread may be waiting */
    READ = 1 << 5,      /* its error has reached a waiter */
};

struct executor_future {
    _Atomic unsigned char flags;
    _Atomic unsigned char holders; /* the submitter and the pool */
    unsigned char outcome;
    int error;
    executor_call_fn *call;
    void *arg_then_value;
    struct worker *runner; /* NULL unless a worker has started it */
    struct future_desk *desk;
};

struct future_desk *executor_desk_create(const struct executor_config *config)
{
    struct future_desk *desk = malloc(sizeof *desk);

    if (desk)
        *desk = (struct future_desk){.holders = 1,
                                     .lock = PTHREAD_MUTEX_INITIALIZER,
                                     .clock = config->clock,
                                     .on_unread_error = config->on_unread_error,
                                     .error_data = config->error_data};
    return desk;
}

void executor_desk_release(struct future_desk *desk)
{
    if (atomic_fetch_sub(&desk->holders, 1) == 1) {
        pthread_mutex_destroy(&desk->lock);
        free(desk);
    }
}

static void future_free(struct executor_future *future)
{
    struct future_desk *desk = future->desk;

    if (future->error && !(future->flags & READ)) {
        desk->unread_errors++;
        if (desk->on_unread_error)
            desk->on_unread_error(future->error, desk->error_data);
    }
    free(future);
    executor_desk_release(desk);
}

void executor_future_release(struct executor_future *future)
{
    if (future && atomic_fetch_sub(&future->holders, 1) == 1)
        future_free(future);
}

static void future_run(void *arg)
{
    struct executor_future *future = arg;
    struct worker *worker = executor_worker_current();
    void *value = NULL;

    future->runner = worker;
    if (atomic_fetch_or(&future->flags, STARTED) & PREVENTED)
        return;

    /* Under caller-runs this is nested in another task, whose cancel still counts. */
    bool outermost = worker && !worker->future;
    if (outermost)
        worker->future = future;
    future->error = future->call(future->arg_then_value, &value);
    if (outermost)
        worker->future = NULL;

    future->arg_then_value = value;
    if (future->error)
        future->desk->failed++;
}

static void future_done(void *arg, enum executor_outcome outcome)
{
    struct executor_future *future = arg;
    struct future_desk *desk = future->desk;

    future->outcome = (unsigned char)outcome;
    if (atomic_fetch_or(&future->flags, COMPLETE) & WATCHED) {
        pthread_mutex_lock(&desk->lock);
        waitlist_wake_about(&desk->waiters, &desk->clock, future);
        pthread_mutex_unlock(&desk->lock);
    }
    executor_future_release(future);
}

enum executor_status executor_call(struct executor *pool, executor_call_fn *call,
                                   void *arg, struct executor_future **future)
{
    if (future)
        *future = NULL;
    if (!call)
        return EXECUTOR_INVALID;

    struct executor_future *made = malloc(sizeof *made);
    if (!made)
        return EXECUTOR_NO_MEMORY;
    *made = (struct executor_future){.holders = future ? 2 : 1,
                                     .call = call,
                                     .arg_then_value = arg,
                                     .desk = pool->desk};
    pool->desk->holders++;
    if (future)
        *future = made; /* first: once submitted, the task may read or free this */

    enum executor_status status = executor_submit(pool, future_run, made, future_done);
    if (status != EXECUTOR_OK) {
        future_free(made);
        if (future)
            *future = NULL;
    }
    return status;
}

static bool is_settled(unsigned flags)
{
    return flags & (COMPLETE | PREVENTED);
}

static void wait_until_settled(struct executor_future *future, int64_t timeout_ms)
{
    struct future_desk *desk = future->desk;
    struct wait wait = {.deadline = deadline_after(&desk->clock, timeout_ms),
                        .subject = future};
    bool in_time = true;

    pthread_mutex_lock(&desk->lock);
    while (!is_settled(atomic_fetch_or(&future->flags, WATCHED)) && in_time)
        in_time = waitlist_wait(&desk->waiters, &desk->lock, &desk->clock, &wait);
    pthread_mutex_unlock(&desk->lock);
}

static struct executor_result read_result(struct executor_future *future)
{
    if (future->flags & PREVENTED)
        return (struct executor_result){EXECUTOR_CANCELLED, ECANCELED, NULL};
    if (future->outcome != EXECUTOR_RAN)
        return (struct executor_result){future->outcome, ECANCELED, NULL};
    if (future->error)
        future->flags |= READ;
    return (struct executor_result){EXECUTOR_RAN, future->error,
                                    future->arg_then_value};
}

enum executor_status executor_future_wait(struct executor_future *future,
                                          int64_t timeout_ms,
                                          struct executor_result *result)
{
    if (!is_settled(future->flags)) {
        const struct worker *worker = executor_worker_current();

        if (worker && worker->future == future)
            return EXECUTOR_WOULD_DEADLOCK;
        if (timeout_ms > 0)
            wait_until_settled(future, timeout_ms);
    }
    if (!is_settled(future->flags))
        return EXECUTOR_TIMED_OUT;
    if (result)
        *result = read_result(future);
    return EXECUTOR_OK;
}

bool executor_future_cancel(struct executor_future *future)
{
    struct future_desk *desk = future->desk;
    unsigned char before = future->flags;
    unsigned char after;

    pthread_mutex_lock(&desk->lock);
    do {
        bool too_late = before & (STARTED | COMPLETE);
        after = before | CANCELLED | WATCHED | (too_late ? 0 : PREVENTED);
    } while (!atomic_compare_exchange_weak(&future->flags, &before, after));

    /* WATCHED holds the runner in future_done, so it cannot have retired. */
    if (after & PREVENTED)
        waitlist_wake_about(&desk->waiters, &desk->clock, future);
    else if (!(after & COMPLETE) && future->runner)
        executor_worker_nudge(future->runner);
    pthread_mutex_unlock(&desk->lock);
    return (after & PREVENTED) ||
           ((after & COMPLETE) && future->outcome != EXECUTOR_RAN);
}

bool executor_future_is_cancelled(const struct executor_future *future)
{
    return future->flags & CANCELLED;
}
