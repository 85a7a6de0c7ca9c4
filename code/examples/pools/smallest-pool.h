/* The smallest useful thread pool: a fixed set of workers, one queue with no limit, one
 * mutex and one condition variable. Chapter 2 explains each line. */
#ifndef SMALLEST_POOL_H
#define SMALLEST_POOL_H

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct smallest_task {
    void (*run)(void *arg);
    void *arg;
    struct smallest_task *next; /* the one behind it in the queue */
};

struct smallest_pool {
    pthread_mutex_t lock;               /* guards first, last and stopping */
    pthread_cond_t wake;                /* a task was queued, or stopping was set */
    struct smallest_task *first, *last; /* the queue; empty when first is NULL */
    bool stopping;
    pthread_t *workers;
    size_t worker_count;
};

/* Queues run(arg). Returns 0 or ENOMEM. Once the pool has been told to stop, only its
 * own tasks may call this. */
static inline int smallest_submit(struct smallest_pool *pool, void (*run)(void *),
                                  void *arg)
{
    struct smallest_task *task = malloc(sizeof *task);

    if (!task)
        return ENOMEM;
    *task = (struct smallest_task){.run = run, .arg = arg};

    pthread_mutex_lock(&pool->lock);
    if (pool->first)
        pool->last->next = task;
    else
        pool->first = task;
    pool->last = task;
    pthread_cond_signal(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
    return 0;
}

/* Waits for a task. Returns NULL once the pool is stopping and the queue is empty. */
static inline struct smallest_task *smallest_take(struct smallest_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (!pool->first && !pool->stopping)
        pthread_cond_wait(&pool->wake, &pool->lock);

    struct smallest_task *task = pool->first;
    if (task)
        pool->first = task->next;
    pthread_mutex_unlock(&pool->lock);
    return task;
}

/* The whole life of a worker. */
static inline void *smallest_work(void *pool)
{
    struct smallest_task *task;

    while ((task = smallest_take(pool))) {
        task->run(task->arg);
        free(task);
    }
    return NULL;
}

/* Lets every queued task finish, then ends the workers. Not for a task to call. */
static inline void smallest_stop(struct smallest_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);

    for (size_t i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i], NULL);
    free(pool->workers);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
}

/* Starts the workers. Returns 0, or an error number and leaves nothing running. */
static inline int smallest_start(struct smallest_pool *pool, size_t workers)
{
    if (workers == 0)
        return EINVAL;
    *pool = (struct smallest_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                                   .wake = PTHREAD_COND_INITIALIZER,
                                   .workers = calloc(workers, sizeof(pthread_t))};
    if (!pool->workers)
        return ENOMEM;

    for (size_t i = 0; i < workers; i++) {
        int error = pthread_create(&pool->workers[i], NULL, smallest_work, pool);

        if (error) {
            smallest_stop(pool);
            return error;
        }
        pool->worker_count++;
    }
    return 0;
}

#endif
