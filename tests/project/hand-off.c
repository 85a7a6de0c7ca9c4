/* A right pool with no count of tasks in flight. Each worker has a condition variable
 * of its own, and is handed its task directly. Threads are created detached. */
#include "pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/time.h>

struct task {
    void (*run)(void *);
    void *arg;
    struct pool *pool;
    struct task *next;
};

struct idler {
    pthread_cond_t wake;
    struct task *task;
    struct idler *next;
};

struct pool {
    struct pool_settings is;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct task *queue;
    struct idler *idle;
    size_t queued, threads;
    bool closed;
};

static struct timespec in(long ms)
{
    struct timeval now;

    gettimeofday(&now, NULL);
    long us = now.tv_usec + ms % 1000 * 1000;

    return (struct timespec){now.tv_sec + ms / 1000 + us / 1000000,
                             us % 1000000 * 1000};
}

static struct task *dequeue(struct pool *pool)
{
    struct task *task = pool->queue;

    if (task) {
        pool->queue = task->next;
        pool->queued--;
    }
    return task;
}

static struct task *await_task(struct pool *pool)
{
    struct idler self = {PTHREAD_COND_INITIALIZER, NULL, pool->idle};
    struct timespec deadline = in(pool->is.keep_alive_ms);

    pool->idle = &self;
    while (!self.task && !pool->closed)
        if (pthread_cond_timedwait(&self.wake, &pool->lock, &deadline) != 0) {
            if (pool->threads > pool->is.core)
                break;
            deadline = in(pool->is.keep_alive_ms);
        }
    for (struct idler **link = &pool->idle; *link; link = &(*link)->next)
        if (*link == &self) {
            *link = self.next;
            break;
        }
    pthread_cond_destroy(&self.wake);
    return self.task; /* NOLINT: the analyzer misses that self has been unlinked */
}

static void *work(void *arg)
{
    struct task *task = arg;
    struct pool *pool = task->pool;

    while (task) {
        task->run(task->arg);
        free(task);
        pthread_mutex_lock(&pool->lock);
        pthread_cond_broadcast(&pool->changed);
        task = pool->queue ? dequeue(pool) : await_task(pool);
        if (!task) {
            pool->threads--;
            pthread_cond_broadcast(&pool->changed);
        }
        pthread_mutex_unlock(&pool->lock);
    }
    pthread_exit(NULL);
}

static enum pool_status start(struct pool *pool, struct task *task)
{
    pthread_attr_t detached;
    pthread_t thread;

    pthread_attr_init(&detached);
    pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
    bool started = pthread_create(&thread, &detached, work, task) == 0;

    pthread_attr_destroy(&detached);
    pool->threads += started;
    return started ? POOL_OK : POOL_NO_RESOURCES;
}

static enum pool_status place(struct pool *pool, struct task *task)
{
    struct task **end = &pool->queue;
    bool no_slot = pool->queued == pool->is.queue;

    if (pool->closed)
        return POOL_CLOSED;
    if (pool->threads == 0 || pool->threads < pool->is.core)
        return start(pool, task);
    if (pool->idle) {
        pool->idle->task = task;
        pthread_cond_signal(&pool->idle->wake);
        pool->idle = pool->idle->next;
        return POOL_OK;
    }
    if (pool->threads < pool->is.max && (pool->is.threads_first || no_slot))
        return start(pool, task);
    if (no_slot && pool->is.policy != POOL_DISCARD_OLDEST)
        return POOL_FULL;
    if (no_slot)
        free(dequeue(pool));
    while (*end)
        end = &(*end)->next;
    *end = task;
    pool->queued++;
    return POOL_OK;
}

enum pool_status pool_submit(struct pool *pool, void (*run)(void *), void *arg)
{
    struct task *task = malloc(sizeof *task);
    enum pool_status status;

    if (!task)
        return POOL_NO_RESOURCES;
    *task = (struct task){run, arg, pool, NULL};
    pthread_mutex_lock(&pool->lock);
    while ((status = place(pool, task)) == POOL_FULL && pool->is.policy == POOL_BLOCK)
        pthread_cond_wait(&pool->changed, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    if (status != POOL_OK)
        free(task);
    if (status != POOL_FULL || pool->is.policy != POOL_CALLER_RUNS)
        return status;
    run(arg);
    return POOL_OK;
}

void pool_shutdown(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closed = true;
    for (struct idler *idler = pool->idle; idler; idler = idler->next)
        pthread_cond_signal(&idler->wake);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

size_t pool_shutdown_now(struct pool *pool)
{
    pool_shutdown(pool);
    pthread_mutex_lock(&pool->lock);
    size_t dropped = pool->queued;

    while (pool->queue)
        free(dequeue(pool));
    pthread_mutex_unlock(&pool->lock);
    return dropped;
}

bool pool_await(struct pool *pool, long timeout_ms)
{
    struct timespec deadline = in(timeout_ms);
    bool in_time = true;

    pthread_mutex_lock(&pool->lock);
    while (in_time && (!pool->closed || pool->threads > 0))
        in_time = pthread_cond_timedwait(&pool->changed, &pool->lock, &deadline) == 0;
    pthread_mutex_unlock(&pool->lock);
    return in_time;
}

struct pool *pool_create(struct pool_settings settings)
{
    struct pool *pool = malloc(sizeof *pool);

    if (pool)
        *pool = (struct pool){settings, PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};
    return pool;
}

void pool_destroy(struct pool *pool)
{
    pool_shutdown(pool);
    while (!pool_await(pool, 1000))
        ;
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
