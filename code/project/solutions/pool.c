/* A thread pool with one lock. A task joins a list, and a worker takes it from the
 * front. A function whose name ends in _locked is called with the lock held. */
#include "pool.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

struct task {
    void (*run)(void *);
    void *arg;
    struct task *next;
};

struct pool {
    struct pool_settings settings;
    pthread_mutex_t lock; /* guards all below; never held while a task runs */
    pthread_cond_t work;  /* a task was listed, or the pool closed */
    pthread_cond_t room;  /* a task ended, or the pool closed */
    pthread_cond_t done;  /* the pool closed, or a thread left */
    struct task *head;    /* tasks that no worker has picked up yet */
    struct task **tail;   /* the link at the end of that list */
    size_t listed;        /* its length */
    size_t in_flight;     /* tasks taken and not yet ended, listed or running */
    size_t threads;       /* workers that have not decided to leave */
    bool closed;          /* once set, never cleared */
    bool any_left;
    pthread_t last_left; /* if any_left: the one worker that nobody is joining */
};

/* Setting the date does not move the monotonic clock, but macOS cannot wait on it. */
#ifdef __APPLE__
#define POOL_CLOCK CLOCK_REALTIME
#else
#define POOL_CLOCK CLOCK_MONOTONIC
#endif

static struct timespec deadline_after(long ms)
{
    struct timespec time;

    clock_gettime(POOL_CLOCK, &time);
    time.tv_nsec += ms % 1000 * 1000000;
    time.tv_sec += ms / 1000 + time.tv_nsec / 1000000000;
    time.tv_nsec %= 1000000000;
    return time;
}

static int init_condition(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    int error = pthread_condattr_init(&attributes);

    if (error)
        return error;
#ifndef __APPLE__
    pthread_condattr_setclock(&attributes, POOL_CLOCK);
#endif
    error = pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
    return error;
}

static void insert_locked(struct pool *pool, struct task **link, struct task *task)
{
    task->next = *link;
    *link = task;
    if (!task->next)
        pool->tail = &task->next;
    pool->listed++;
    pool->in_flight++;
}

static struct task *remove_locked(struct pool *pool, struct task **link)
{
    struct task *task = *link;

    assert(task);
    *link = task->next;
    if (!task->next)
        pool->tail = link;
    pool->listed--;
    return task;
}

/* A listed task is not queued if a thread is free for it, even one still waking up. */
static size_t queued_locked(const struct pool *pool)
{
    return pool->in_flight > pool->threads ? pool->in_flight - pool->threads : 0;
}

/* The queued tasks are the last ones in the list. There must be at least one. */
static void drop_oldest_locked(struct pool *pool)
{
    struct task **link = &pool->head;

    for (size_t ahead = pool->listed - queued_locked(pool); ahead > 0; ahead--) {
        assert(*link);
        link = &(*link)->next;
    }
    free(remove_locked(pool, link));
    pool->in_flight--;
}

/* Waits for a task. Returns NULL if this worker should leave. */
static struct task *next_task_locked(struct pool *pool)
{
    struct timespec deadline = deadline_after(pool->settings.keep_alive_ms);
    int waited = 0;

    while (!pool->head) {
        if (pool->closed)
            return NULL;
        if (pool->threads <= pool->settings.core)
            pthread_cond_wait(&pool->work, &pool->lock);
        else if (waited != ETIMEDOUT)
            waited = pthread_cond_timedwait(&pool->work, &pool->lock, &deadline);
        else
            return NULL;
    }
    return remove_locked(pool, &pool->head);
}

static void *worker(void *arg)
{
    struct pool *pool = arg;
    struct task *task;

    pthread_mutex_lock(&pool->lock);
    while ((task = next_task_locked(pool))) {
        pthread_mutex_unlock(&pool->lock);
        task->run(task->arg);
        free(task);
        pthread_mutex_lock(&pool->lock);
        pool->in_flight--;
        pthread_cond_broadcast(&pool->room);
    }

    /* Each worker joins the one that left before it; pool_destroy joins the last. */
    bool must_join = pool->any_left;
    pthread_t previous = pool->last_left;
    pool->any_left = true;
    pool->last_left = pthread_self();
    pool->threads--;
    pthread_cond_broadcast(&pool->done);
    pthread_mutex_unlock(&pool->lock);
    if (must_join)
        pthread_join(previous, NULL);
    return NULL;
}

enum place {
    NEW_THREAD,
    LIST,
    NOWHERE
};

/* Where does the next task go? The first line that applies decides. */
static enum place place_locked(const struct pool *pool)
{
    bool may_grow = pool->threads < pool->settings.max;

    if (pool->threads < pool->settings.core || pool->threads == 0)
        return NEW_THREAD;
    if (pool->in_flight < pool->threads)
        return LIST; /* for an idle thread */
    if (pool->settings.threads_first && may_grow)
        return NEW_THREAD;
    if (queued_locked(pool) < pool->settings.queue)
        return LIST;
    return may_grow ? NEW_THREAD : NOWHERE;
}

/* Takes the task, or says why not. Nothing changes until nothing can fail. */
static enum pool_status offer_locked(struct pool *pool, struct task *task)
{
    enum place place = place_locked(pool);
    pthread_t thread;

    if (pool->closed)
        return POOL_CLOSED;
    if (place == NOWHERE)
        return POOL_FULL;
    if (place == NEW_THREAD) {
        if (pthread_create(&thread, NULL, worker, pool) != 0)
            return POOL_NO_RESOURCES;
        pool->threads++;
        insert_locked(pool, &pool->head, task); /* it overtakes the queue */
    } else {
        insert_locked(pool, pool->tail, task);
        pthread_cond_signal(&pool->work);
    }
    return POOL_OK;
}

enum pool_status pool_submit(struct pool *pool, void (*run)(void *), void *arg)
{
    enum pool_policy policy = pool->settings.policy;
    enum pool_status status;
    struct task *task = malloc(sizeof *task);

    if (!task)
        return POOL_NO_RESOURCES;
    *task = (struct task){.run = run, .arg = arg};

    pthread_mutex_lock(&pool->lock);
    while ((status = offer_locked(pool, task)) == POOL_FULL) {
        if (policy == POOL_DISCARD_OLDEST)
            drop_oldest_locked(pool);
        else if (policy == POOL_BLOCK)
            pthread_cond_wait(&pool->room, &pool->lock);
        else
            break;
    }
    pthread_mutex_unlock(&pool->lock);

    if (status != POOL_OK)
        free(task);
    if (status == POOL_FULL && policy == POOL_CALLER_RUNS) {
        run(arg);
        return POOL_OK;
    }
    return status;
}

static void close_locked(struct pool *pool)
{
    pool->closed = true;
    pthread_cond_broadcast(&pool->work);
    pthread_cond_broadcast(&pool->room);
    pthread_cond_broadcast(&pool->done);
}

void pool_shutdown(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    close_locked(pool);
    pthread_mutex_unlock(&pool->lock);
}

size_t pool_shutdown_now(struct pool *pool)
{
    size_t dropped = 0;

    pthread_mutex_lock(&pool->lock);
    close_locked(pool);
    for (; queued_locked(pool) > 0; dropped++)
        drop_oldest_locked(pool);
    pthread_mutex_unlock(&pool->lock);
    return dropped;
}

/* In a closed pool, the worker that ends the last task leaves, signalling done. */
bool pool_await(struct pool *pool, long timeout_ms)
{
    struct timespec deadline = deadline_after(timeout_ms);
    int waited = 0;

    pthread_mutex_lock(&pool->lock);
    while (!(pool->closed && pool->in_flight == 0) && waited != ETIMEDOUT)
        waited = pthread_cond_timedwait(&pool->done, &pool->lock, &deadline);
    bool finished = pool->closed && pool->in_flight == 0;
    pthread_mutex_unlock(&pool->lock);
    return finished;
}

struct pool *pool_create(struct pool_settings settings)
{
    struct pool *pool = malloc(sizeof *pool);

    if (!pool)
        return NULL;
    *pool = (struct pool){.settings = settings, .tail = &pool->head};
    if (pthread_mutex_init(&pool->lock, NULL) != 0)
        goto no_lock;
    if (init_condition(&pool->work) != 0)
        goto no_work;
    if (init_condition(&pool->room) != 0)
        goto no_room;
    if (init_condition(&pool->done) == 0)
        return pool;

    pthread_cond_destroy(&pool->room);
no_room:
    pthread_cond_destroy(&pool->work);
no_work:
    pthread_mutex_destroy(&pool->lock);
no_lock:
    free(pool);
    return NULL;
}

void pool_destroy(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    close_locked(pool);
    while (pool->threads > 0)
        pthread_cond_wait(&pool->done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    if (pool->any_left)
        pthread_join(pool->last_left, NULL);

    pthread_cond_destroy(&pool->done);
    pthread_cond_destroy(&pool->room);
    pthread_cond_destroy(&pool->work);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
