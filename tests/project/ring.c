/* A right pool unlike the reference: a ring that grows, a manager thread that joins the
 * workers under a second lock, and atomic operators. Its helpers have names that libc
 * and the marker also use, and it prints as it goes. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "pool.h"

#define LOCKED(mutex)                                                                  \
    for (int once = (pthread_mutex_lock(mutex), 1); once;                              \
         once = (pthread_mutex_unlock(mutex), 0))

struct task {
    void (*run)(void *);
    void *arg;
};

struct worker {
    pthread_t id;
    struct pool *pool;
    struct worker *next;
};

struct pool {
    struct pool_settings is;
    pthread_mutex_t lock, leaving;
    pthread_cond_t changed, left;
    struct task *ring;
    size_t size, first, length, threads;
    _Atomic size_t busy;
    _Atomic bool closed;
    pthread_t manager;
    struct worker *gone; /* this and the next are under `leaving` */
    bool over;
};

void *run_once(void *arg);
void *die(void *arg);

static struct timespec alarm(long ms)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    long ns = now.tv_nsec + ms % 1000 * 1000000;

    return (struct timespec){now.tv_sec + ms / 1000 + ns / 1000000000, ns % 1000000000};
}

static struct task *select_slot(struct pool *pool, size_t nth)
{
    return &pool->ring[(pool->first + nth) % pool->size];
}

static size_t queued(struct pool *pool)
{
    size_t idle = pool->threads - pool->busy;

    return pool->length > idle ? pool->length - idle : 0;
}

void *run_once(void *arg)
{
    struct worker *self = arg;
    struct pool *pool = self->pool;

    pthread_mutex_lock(&pool->lock);
    for (;;) {
        struct timespec deadline = alarm(pool->is.keep_alive_ms);

        while (pool->length == 0 && !pool->closed)
            if (pthread_cond_timedwait(&pool->changed, &pool->lock, &deadline) != 0) {
                if (pool->threads > pool->is.core)
                    break;
                deadline = alarm(pool->is.keep_alive_ms);
            }
        if (pool->length == 0)
            break;
        struct task task = *select_slot(pool, 0);

        pool->first++, pool->length--, pool->busy++;
        pthread_mutex_unlock(&pool->lock);
        task.run(task.arg);
        pthread_mutex_lock(&pool->lock);
        pool->busy--;
        pthread_cond_broadcast(&pool->changed);
    }
    printf("worker %p leaves\n", arg);
    LOCKED(&pool->leaving)
    {
        self->next = pool->gone;
        pool->gone = self;
        pthread_cond_signal(&pool->left);
    }
    pool->threads--;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void *die(void *arg)
{
    struct pool *pool = arg;

    for (;;) {
        struct worker *worker = NULL;

        LOCKED(&pool->leaving)
        {
            while (!pool->gone && !pool->over)
                pthread_cond_wait(&pool->left, &pool->leaving);
            worker = pool->gone;
            pool->gone = worker ? worker->next : NULL;
        }
        if (!worker)
            return NULL;
        pthread_join(worker->id, NULL);
        free(worker);
    }
}

static bool make_room(struct pool *pool)
{
    if (pool->length < pool->size)
        return true;
    struct task *ring = calloc(2 * pool->size + 2, sizeof *ring);

    if (!ring)
        return false;
    for (size_t i = 0; i < pool->length; i++)
        ring[i] = *select_slot(pool, i);
    free(pool->ring);
    pool->ring = ring;
    pool->size = 2 * pool->size + 2;
    pool->first = 0;
    return true;
}

static enum pool_status link(struct pool *pool, struct task task)
{
    bool idle = pool->busy + pool->length < pool->threads;
    bool full = !idle && queued(pool) == pool->is.queue;
    bool grow =
        pool->threads == 0 || pool->threads < pool->is.core ||
        (pool->threads < pool->is.max && !idle && (full || pool->is.threads_first));

    if (pool->closed)
        return POOL_CLOSED;
    if (full && !grow && pool->is.policy != POOL_DISCARD_OLDEST)
        return POOL_FULL;
    if (!make_room(pool))
        return POOL_NO_RESOURCES;
    if (grow) {
        struct worker *worker = calloc(1, sizeof *worker);

        if (worker)
            worker->pool = pool;
        if (!worker || pthread_create(&worker->id, NULL, run_once, worker) != 0) {
            free(worker);
            return POOL_NO_RESOURCES;
        }
        pool->threads++;
    } else if (full) {
        for (size_t i = pool->length - queued(pool); i + 1 < pool->length; i++)
            *select_slot(pool, i) = *select_slot(pool, i + 1);
        pool->length--;
    }
    *select_slot(pool, pool->length++) = task;
    pthread_cond_broadcast(&pool->changed);
    return POOL_OK;
}

enum pool_status pool_submit(struct pool *pool, void (*run)(void *), void *arg)
{
    enum pool_status status = POOL_CLOSED;

    if (pool->closed)
        return status;
    LOCKED(&pool->lock)
    {
        while ((status = link(pool, (struct task){run, arg})) == POOL_FULL &&
               pool->is.policy == POOL_BLOCK)
            pthread_cond_wait(&pool->changed, &pool->lock);
    }
    if (status != POOL_FULL || pool->is.policy != POOL_CALLER_RUNS)
        return status;
    run(arg);
    return POOL_OK;
}

void pool_shutdown(struct pool *pool)
{
    LOCKED(&pool->lock)
    {
        pool->closed = true;
        pthread_cond_broadcast(&pool->changed);
    }
}

size_t pool_shutdown_now(struct pool *pool)
{
    size_t dropped = 0;

    pool_shutdown(pool);
    LOCKED(&pool->lock)
    {
        dropped = queued(pool);
        pool->length -= dropped;
    }
    return dropped;
}

bool pool_await(struct pool *pool, long timeout_ms)
{
    struct timespec deadline = alarm(timeout_ms);
    int late = 0;

    LOCKED(&pool->lock)
    {
        while (!late && (!pool->closed || pool->threads > 0))
            late = pthread_cond_timedwait(&pool->changed, &pool->lock, &deadline);
    }
    return !late;
}

struct pool *pool_create(struct pool_settings settings)
{
    struct pool *pool = malloc(sizeof *pool);

    if (!pool)
        return NULL;
    *pool =
        (struct pool){settings, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                      PTHREAD_COND_INITIALIZER, .left = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&pool->manager, NULL, die, pool) == 0)
        return pool;
    free(pool);
    return NULL;
}

void pool_destroy(struct pool *pool)
{
    pool_shutdown(pool);
    while (!pool_await(pool, 60000))
        ;
    LOCKED(&pool->leaving)
    {
        pool->over = true;
        pthread_cond_signal(&pool->left);
    }
    pthread_join(pool->manager, NULL);
    free(pool->ring);
    free(pool);
}
