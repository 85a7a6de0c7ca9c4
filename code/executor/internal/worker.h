#ifndef EXECUTOR_WORKER_H
#define EXECUTOR_WORKER_H

#include "pool.h"

/* How the pool's counts see a worker. */
enum worker_state {
    WORKER_FREE,
    WORKER_HAS_TASK,    /* in load.in_flight */
    WORKER_IN_CALLBACK, /* in in_callback; or, if it has retired, in reporting */
};

/* Once its thread has started, only that thread changes it. */
struct worker {
    struct executor *pool;
    struct frame frame;
    enum worker_state state;
    bool retired;
    struct executor_task task;
    int64_t hang_back_until;       /* 0 unless it has caught up with the submitters */
    struct executor_parker parker; /* for when it is idle */
    pthread_t thread;
    struct worker *next_exited;
    uint64_t number;
    char name[EXECUTOR_PREFIX_SIZE + 20]; /* the prefix and a 64-bit number */
};

/* Needs put_lock. Starts a thread, and counts it only if that worked. `first_task` may
 * be NULL; if not, the caller counts it. */
enum executor_status executor__start_worker(struct executor *pool,
                                            const struct executor_task *first_task);

/* For a future that will not run: frees its slot, if a pool still counts it. */
void executor__withdraw(struct executor_future *future);

static inline bool on_own_worker(const struct executor *pool)
{
    return current_worker() && current_worker()->pool == pool;
}

#endif
