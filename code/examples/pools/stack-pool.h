/* The first step from chapter 2's pool: still one mutex, but no allocation per task,
 * a stack of sleepers, and at most one wake-up on its way. Chapter 14 explains it. */
#ifndef BENCH_STACK_POOL_H
#define BENCH_STACK_POOL_H

#include "os-semaphore.h"
#include "ring.h"

#include <errno.h>
#include <pthread.h>

struct stack_worker {
    struct stack_pool *pool;
    pthread_t thread;
    sem_t bell;                 /* its own, so that the waker chooses who wakes */
    struct stack_worker *below; /* the one that fell asleep before it */
};

struct stack_pool {
    pthread_mutex_t lock; /* guards the next four */
    struct stack_worker *sleepers;
    bool waking; /* a sleeper was woken and has not yet looked for work */
    bool stopping;
    struct ring ring;
    struct stack_worker *workers;
    size_t worker_count;
};

/* Unlocks, then wakes the newest sleeper if it is needed and nobody is on the way. */
static inline void stack_unlock_and_wake(struct stack_pool *pool)
{
    struct stack_worker *sleeper = pool->sleepers;
    bool wake = sleeper && !pool->waking && (pool->stopping || ring_count(&pool->ring));

    if (wake) {
        pool->sleepers = sleeper->below;
        pool->waking = true;
    }
    pthread_mutex_unlock(&pool->lock);
    if (wake)
        sem_post(&sleeper->bell);
}

/* Queues run(arg). Returns 0 or ENOMEM. Once the pool has been told to stop, only its
 * own tasks may call this. */
static inline int stack_submit(struct stack_pool *pool, void (*run)(void *), void *arg)
{
    pthread_mutex_lock(&pool->lock);
    bool room = ring_has_room(&pool->ring) || ring_grow(&pool->ring);
    if (room)
        ring_push(&pool->ring, (struct ring_task){run, arg});
    stack_unlock_and_wake(pool);
    return room ? 0 : ENOMEM;
}

/* Needs the lock, and releases it while asleep. */
static inline void stack_sleep(struct stack_pool *pool, struct stack_worker *self)
{
    self->below = pool->sleepers;
    pool->sleepers = self;
    pthread_mutex_unlock(&pool->lock);
    while (sem_wait(&self->bell) != 0)
        continue; /* a signal interrupted the wait */
    pthread_mutex_lock(&pool->lock);
    pool->waking = false;
}

static inline void *stack_work(void *arg)
{
    struct stack_worker *self = arg;
    struct stack_pool *pool = self->pool;
    struct ring_task task;

    for (;;) {
        bool found;

        pthread_mutex_lock(&pool->lock);
        while (!(found = ring_pop(&pool->ring, &task)) && !pool->stopping)
            stack_sleep(pool, self);
        stack_unlock_and_wake(pool); /* this task may block: wake one for the rest */
        if (!found)
            return NULL;
        task.run(task.arg);
    }
}

/* Lets every queued task finish, then ends the workers. Not for a task to call. */
static inline void stack_stop(struct stack_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    stack_unlock_and_wake(pool);

    for (size_t i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i].thread, NULL);
    for (size_t i = 0; i < pool->worker_count; i++)
        sem_destroy(&pool->workers[i].bell);
    free(pool->workers);
    free(pool->ring.tasks);
    pthread_mutex_destroy(&pool->lock);
}

/* Starts workers that each call work(their stack_worker). */
static inline int stack_start_with(struct stack_pool *pool, size_t workers,
                                   void *(*work)(void *))
{
    if (workers == 0)
        return EINVAL;
    *pool = (struct stack_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                                .workers = calloc(workers, sizeof *pool->workers)};
    if (!pool->workers)
        return ENOMEM;

    for (; pool->worker_count < workers; pool->worker_count++) {
        struct stack_worker *worker = &pool->workers[pool->worker_count];

        worker->pool = pool;
        sem_init(&worker->bell, 0, 0);
        int error = pthread_create(&worker->thread, NULL, work, worker);
        if (error) {
            sem_destroy(&worker->bell);
            stack_stop(pool);
            return error;
        }
    }
    return 0;
}

/* Starts the workers. Returns 0, or an error number and leaves nothing running. */
static inline int stack_start(struct stack_pool *pool, size_t workers)
{
    return stack_start_with(pool, workers, stack_work);
}

#endif
