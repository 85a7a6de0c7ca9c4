/* The inside of a pool, shared by the library's own files.
 *
 * The rules decide from `load` alone. The buffer is only transport: besides the queue,
 * which is its newest rules_queued() entries, it holds tasks whose worker is still
 * waking. Likewise `load.threads` drops at the moment a thread is told to leave, not
 * when it has gone. So the rules never depend on how quickly a thread is scheduled.
 *
 * There is a lock for each end of the buffer. On a busy pool a submit takes only
 * `put_lock` and a worker only `take_lock`, so they do not wait for each other.
 * Anything out of the routine takes both, in that order, and sees the whole pool. */
#ifndef EXECUTOR_POOL_H
#define EXECUTOR_POOL_H

#include "../executor.h"
#include "buffer.h"
#include "future.h"
#include "rules.h"
#include "waitlist.h"

#include <sched.h>
#include <stdatomic.h>

struct executor {
    struct executor_config config; /* never changes; `limits` has the live sizes */
    char name_prefix[EXECUTOR_PREFIX_SIZE];
    struct future_desk *desk;
    atomic_bool stop_requested; /* set under the locks, read by tasks without them */
    char gap_1[CACHE_GAP];

    pthread_mutex_t put_lock; /* guards this group, and the buffer's tail */
    struct limits limits;
    struct load load; /* counts too many in flight until pool_catch_up */
    size_t caught_up; /* `finished`, as pool_catch_up last read it */
    bool shut_down;   /* once set, never cleared */
    size_t waking;    /* sleepers that were woken and have not yet looked for work */
    size_t dismissed; /* idle workers already left out of `load`, yet to notice */
    size_t blocked;   /* submitters that are waiting for room */
    size_t occupants; /* workers, and callers that will take the locks again */
    uint64_t idle_moments; /* lets an awaiter see that it has slept through one */
    struct executor_stats totals; /* only the fields that count history */
    struct waitlist sleepers;     /* idle workers */
    struct waitlist submitters;   /* wait for room, under the block policy */
    struct waitlist nappers;      /* tasks inside executor_sleep */
    struct waitlist awaiters;     /* wait for the pool to be idle, or to terminate */
    bool handing_back;            /* `hander` is inside executor_shutdown_now */
    pthread_t hander;
    struct worker *last_retired; /* the next worker to retire joins it */

    struct buffer buffer;

    pthread_mutex_t take_lock; /* guards this group, and the buffer's head */
    bool routine;           /* a finished task calls for nothing but taking the next */
    size_t reporting;       /* workers that are inside a `done` */
    atomic_size_t finished; /* submitters read it without this lock */
    char gap_2[CACHE_GAP];
};

struct worker {
    struct executor *pool;
    pthread_t thread;
    uint64_t number;
    int64_t hang_back_until; /* 0 unless it has caught up with the submitters */
    const struct executor_future *future; /* the one it is running, if any */
    struct executor_task first_task;      /* run is NULL if there is none */
    char name[EXECUTOR_PREFIX_SIZE + 20]; /* the prefix and a 64-bit number */
};

/* Needs put_lock. Starts a thread, and counts it only if that worked. */
enum executor_status executor_worker_start(struct executor *pool,
                                           struct executor_task first_task);

/* Joins and frees a worker that has retired. NULL is allowed. */
void executor_worker_join(struct worker *worker);

/* NULL on a thread that belongs to no pool. */
struct worker *executor_worker_current(void);

/* If its task is inside executor_sleep, makes it look for a stop request. */
void executor_worker_nudge(struct worker *worker);

static inline bool on_own_worker(const struct executor *pool)
{
    const struct worker *worker = executor_worker_current();

    return worker && worker->pool == pool;
}

static inline void task_report(struct executor_task task, enum executor_outcome outcome)
{
    if (task.done)
        task.done(task.arg, outcome);
}

/* The locks are mostly held for nanoseconds, and sleeping on one costs microseconds.
 * So try a few times first, letting a holder that has lost its processor have ours. */
static inline void lock_briefly(pthread_mutex_t *lock)
{
    for (int tries = 0; tries < 16; tries++) {
        if (pthread_mutex_trylock(lock) == 0)
            return;
        sched_yield();
    }
    pthread_mutex_lock(lock);
}

/* Needs put_lock. Brings `load` up to date with the tasks that have finished. */
static inline void pool_catch_up(struct executor *pool)
{
    size_t news = pool->finished - pool->caught_up;

    pool->caught_up += news;
    pool->load.in_flight -= news;
    pool->totals.completed += news;
}

/* Needs put_lock. Takes the other, after which `load` is exact. */
static inline void pool_lock_taking(struct executor *pool)
{
    pthread_mutex_lock(&pool->take_lock); /* no yielding while others wait for us */
    pool_catch_up(pool);
}

/* Whatever has changed under both locks, this is where the busy workers hear of it. */
static inline void pool_unlock_taking(struct executor *pool)
{
    pool->routine = !pool->shut_down && pool->dismissed == 0 && pool->blocked == 0 &&
                    !rules_must_retire(pool->limits, pool->load, false);
    pthread_mutex_unlock(&pool->take_lock);
}

static inline void pool_lock(struct executor *pool)
{
    lock_briefly(&pool->put_lock);
    pool_lock_taking(pool);
}

static inline void pool_unlock(struct executor *pool)
{
    pool_unlock_taking(pool);
    pthread_mutex_unlock(&pool->put_lock);
}

/* Releases put_lock, then wakes the most recently idle worker if a task is waiting.
 * One wake-up at a time is enough: that worker comes here too, and wakes the next. */
static inline void pool_unlock_and_wake(struct executor *pool, bool task_waits)
{
    struct executor_parker *sleeper = pool->sleepers.newest;
    bool wake = task_waits && sleeper && pool->waking == 0;

    if (wake) {
        waitlist_remove(&pool->sleepers, sleeper);
        pool->waking++;
    }
    pthread_mutex_unlock(&pool->put_lock);
    if (wake)
        pool->config.clock.unpark(pool->config.clock.data, sleeper);
}

/* Everything below needs both locks. */

static inline bool pool_wait(struct executor *pool, struct waitlist *list,
                             struct wait *wait)
{
    pool_unlock_taking(pool);
    bool woken = waitlist_wait(list, &pool->put_lock, &pool->config.clock, wait);
    pool_lock_taking(pool);
    return woken;
}

static inline bool pool_idle(const struct executor *pool)
{
    return pool->load.in_flight == 0 && pool->reporting == 0 && !pool->handing_back;
}

static inline bool pool_terminated(const struct executor *pool)
{
    return pool->shut_down && pool->occupants == 0;
}

/* A terminated pool is idle too, so this serves both kinds of awaiter. */
static inline void pool_announce_if_idle(struct executor *pool)
{
    if (pool_idle(pool)) {
        pool->idle_moments++;
        waitlist_wake_all(&pool->awaiters, &pool->config.clock);
    }
}

/* After this and the next unlock, the pool may be freed at any moment. */
static inline void pool_vacate(struct executor *pool)
{
    pool->occupants--;
    pool_announce_if_idle(pool);
}

#endif
