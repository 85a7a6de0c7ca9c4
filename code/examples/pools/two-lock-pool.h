/* The second step from chapter 2's pool: the stack pool with another mutex for the
 * taking end, so that a busy worker and a submitter do not wait for each other.
 * Whoever needs both mutexes takes the stack pool's first. Chapter 14 explains it. */
#ifndef BENCH_TWO_LOCK_POOL_H
#define BENCH_TWO_LOCK_POOL_H

#include "stack-pool.h"

struct two_lock_pool {
    struct stack_pool put; /* first, so that a pointer to it points to the whole */
    char gap[128];         /* keeps the two mutexes in different cache lines */
    pthread_mutex_t take_lock;
};

/* Needs put.lock. Growing moves the tasks, so nobody may be taking one. */
static inline bool two_lock_grow(struct two_lock_pool *pool)
{
    pthread_mutex_lock(&pool->take_lock);
    bool grown = ring_grow(&pool->put.ring);
    pthread_mutex_unlock(&pool->take_lock);
    return grown;
}

/* Queues run(arg). Returns 0 or ENOMEM. Once the pool has been told to stop, only its
 * own tasks may call this. */
static inline int two_lock_submit(struct two_lock_pool *pool, void (*run)(void *),
                                  void *arg)
{
    struct ring *ring = &pool->put.ring;

    pthread_mutex_lock(&pool->put.lock);
    bool room = ring_has_room(ring) || two_lock_grow(pool);
    if (room)
        ring_push(ring, (struct ring_task){run, arg});
    stack_unlock_and_wake(&pool->put);
    return room ? 0 : ENOMEM;
}

static inline bool two_lock_pop(struct two_lock_pool *pool, struct ring_task *task)
{
    pthread_mutex_lock(&pool->take_lock);
    bool found = ring_pop(&pool->put.ring, task);
    pthread_mutex_unlock(&pool->take_lock);
    return found;
}

/* Waits for a task. Returns false once the pool is stopping and the ring is empty. */
static inline bool two_lock_take(struct two_lock_pool *pool, struct stack_worker *self,
                                 struct ring_task *task)
{
    if (two_lock_pop(pool, task))
        return true;

    /* Look again with submitters shut out, or one could push just before we sleep. */
    bool found;
    pthread_mutex_lock(&pool->put.lock);
    while (!(found = two_lock_pop(pool, task)) && !pool->put.stopping)
        stack_sleep(&pool->put, self);
    stack_unlock_and_wake(&pool->put);
    return found;
}

static inline void *two_lock_work(void *arg)
{
    struct stack_worker *self = arg;
    struct ring_task task;

    while (two_lock_take((struct two_lock_pool *)self->pool, self, &task))
        task.run(task.arg);
    return NULL;
}

/* Lets every queued task finish, then ends the workers. Not for a task to call. */
static inline void two_lock_stop(struct two_lock_pool *pool)
{
    stack_stop(&pool->put);
    pthread_mutex_destroy(&pool->take_lock);
}

/* Starts the workers. Returns 0, or an error number and leaves nothing running. */
static inline int two_lock_start(struct two_lock_pool *pool, size_t workers)
{
    *pool = (struct two_lock_pool){.take_lock = PTHREAD_MUTEX_INITIALIZER};
    return stack_start_with(&pool->put, workers, two_lock_work);
}

#endif
