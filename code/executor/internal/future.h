/* What the futures of one pool share. A future may outlive its pool, so this is
 * allocated apart and freed by its last holder. */
#ifndef EXECUTOR_FUTURE_H
#define EXECUTOR_FUTURE_H

#include "../executor.h"
#include "waitlist.h"

#include <pthread.h>
#include <stdatomic.h>

struct future_desk {
    atomic_size_t holders; /* the pool, and each of its futures */
    pthread_mutex_t lock;  /* guards `waiters`; taken before a pool's locks */
    struct waitlist waiters;
    struct executor_clock clock;
    executor_error_fn *on_unread_error;
    void *error_data;
    _Atomic uint64_t failed, unread_errors;
};

/* NULL if there is no memory. */
struct future_desk *executor_desk_create(const struct executor_config *config);
void executor_desk_release(struct future_desk *desk);

/* Has executor_future_cancel been called on it? */
bool executor_future_is_cancelled(const struct executor_future *future);

#endif
