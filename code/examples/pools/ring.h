/* A queue of tasks in one array that is used round and round, so that a task costs no
 * allocation. One thread may push while another pops; growing needs both ends. */
#ifndef BENCH_RING_H
#define BENCH_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

struct ring_task {
    void (*run)(void *arg);
    void *arg;
};

struct ring {
    struct ring_task *tasks;
    size_t size;     /* 0 or a power of two */
    char gap_1[128]; /* each end writes to a cache line of its own */
    atomic_size_t pushed;
    size_t popped_seen; /* `popped`, as the pushing end last read it */
    char gap_2[128];
    atomic_size_t popped;
    size_t pushed_seen;
};

static inline size_t ring_count(struct ring *ring)
{
    return ring->pushed - ring->popped;
}

/* Each end looks at the other only when what it last saw is no longer enough. */
static inline bool ring_has_room(struct ring *ring)
{
    if (ring->pushed - ring->popped_seen == ring->size)
        ring->popped_seen = ring->popped;
    return ring->pushed - ring->popped_seen < ring->size;
}

static inline bool ring_grow(struct ring *ring)
{
    size_t size = ring->size ? 2 * ring->size : 1024;
    struct ring_task *tasks = calloc(size, sizeof *tasks);

    if (!tasks)
        return false;
    for (size_t i = ring->popped; i != ring->pushed; i++)
        tasks[i & (size - 1)] = ring->tasks[i & (ring->size - 1)];
    free(ring->tasks);
    ring->tasks = tasks;
    ring->size = size;
    return true;
}

/* Needs room. The count is stored last, so whoever sees it sees the task too. */
static inline void ring_push(struct ring *ring, struct ring_task task)
{
    size_t pushed = ring->pushed;

    ring->tasks[pushed & (ring->size - 1)] = task;
    atomic_store_explicit(&ring->pushed, pushed + 1, memory_order_release);
}

/* Returns false if the ring is empty. */
static inline bool ring_pop(struct ring *ring, struct ring_task *task)
{
    size_t popped = ring->popped;

    if (popped == ring->pushed_seen)
        ring->pushed_seen = ring->pushed;
    if (popped == ring->pushed_seen)
        return false;
    *task = ring->tasks[popped & (ring->size - 1)];
    atomic_store_explicit(&ring->popped, popped + 1, memory_order_release);
    return true;
}

#endif
