#ifndef EXECUTOR_WORKER_H
#define EXECUTOR_WORKER_H

#include "frame.h"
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

/* Needs both locks. Retires the idle workers that the rules no longer allow. */
void executor__dismiss_workers(struct executor *pool);

/* Joins and frees a list of workers that have exited. Returns how many there were. */
size_t executor__join_workers(struct worker *exited);

static inline bool on_own_worker(const struct executor *pool)
{
    return current_worker() && current_worker()->pool == pool;
}

#endif
