/* The pool that you build in pool.c. README.md takes it in eight stages, and
 * `make project` checks the promises below and nothing else. Leave this file as it is.
 */
#ifndef POOL_H
#define POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define POOL_UNBOUNDED SIZE_MAX /* as a queue capacity */

/* What pool_submit does when the pool is full. The last three then return POOL_OK. */
enum pool_policy {
    POOL_ABORT,          /* return POOL_FULL */
    POOL_CALLER_RUNS,    /* run the task on the caller's thread */
    POOL_DISCARD_OLDEST, /* drop the oldest queued task, and queue this one */
    POOL_BLOCK           /* wait for room */
};

/* After any status but POOL_OK, the task was not taken and never runs. */
enum pool_status {
    POOL_OK,
    POOL_FULL,        /* under POOL_ABORT only */
    POOL_CLOSED,      /* shutdown has begun; under every policy */
    POOL_NO_RESOURCES /* malloc or pthread_create failed; the pool is still usable */
};

/* Always valid: 1 <= max, core <= max, keep_alive_ms > 0, and discard-oldest has a
 * queue. A task counts as queued only if no thread is free for it. */
struct pool_settings {
    size_t core, max, queue; /* a queue of 0 is a hand-off */
    bool threads_first;      /* grow to max before queueing */
    long keep_alive_ms;      /* a thread above core leaves after idling this long */
    enum pool_policy policy;
};

/* NULL if there is no memory. Threads start as tasks arrive, but the first stage's
 * pool, whose size is fixed, may start them here. An idle thread waits; it does not
 * spin. */
struct pool *pool_create(struct pool_settings settings);

/* Has run(arg) called once. Any thread may submit, a task included (except under
 * POOL_BLOCK). The task goes to the first of these that applies:
 *   a new thread, if there are fewer than core, or none
 *   an idle thread
 *   a new thread, if threads_first is set and there are fewer than max
 *   the queue, if it has room
 *   a new thread, if there are fewer than max
 * Otherwise the pool is full, which it never is while running + queued < max + queue.
 */
enum pool_status pool_submit(struct pool *pool, void (*run)(void *), void *arg);

/* Refuses new tasks, and wakes blocked submitters. Queued tasks still run. Does not
 * wait. Any thread may call it, more than once. */
void pool_shutdown(struct pool *pool);

/* The same, but drops the tasks that no thread is free for. Returns how many. */
size_t pool_shutdown_now(struct pool *pool);

/* True once the pool is shut down and its last task has ended; false after timeout_ms.
 */
bool pool_await(struct pool *pool, long timeout_ms);

/* Shuts down, waits for every task and frees everything. Only the pool's own tasks may
 * still be calling it. No thread touches the pool once this returns. */
void pool_destroy(struct pool *pool);

#endif
