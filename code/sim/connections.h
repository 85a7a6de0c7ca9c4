/* A connection pool, and the tasks that wait for it in order. All zeros is idle. */
#ifndef SIM_CONNECTIONS_H
#define SIM_CONNECTIONS_H

#include "heap.h"

struct connections {
    size_t in_use, waiting;
    struct event *line; /* who waits, and since when, from line[first] on */
    size_t first, capacity;
};

void connections_join(struct connections *connections, int64_t now, size_t task);

/* Removes the task that has waited longest. */
struct event connections_next(struct connections *connections);

/* When that task will give up, or SIM_NEVER. */
static inline int64_t connections_next_timeout(const struct connections *connections,
                                               const struct sim_config *config)
{
    if (connections->waiting == 0 || config->connection_timeout == 0)
        return SIM_NEVER;
    return connections->line[connections->first].time + config->connection_timeout;
}

#endif
