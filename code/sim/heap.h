/* Events that are yet to happen, soonest first: a binary heap. All zeros is empty. */
#ifndef SIM_HEAP_H
#define SIM_HEAP_H

#include "config.h"

struct event {
    int64_t time;
    size_t client; /* its number in the client table */
};

struct heap {
    struct event *events;
    size_t count, capacity;
};

static inline int64_t heap_next_time(const struct heap *heap)
{
    return heap->count ? heap->events[0].time : SIM_NEVER;
}

void heap_add(struct heap *heap, int64_t time, size_t client);

/* Removes the soonest event, and returns its client. */
size_t heap_take(struct heap *heap);

#endif
