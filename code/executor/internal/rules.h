/* Every decision about growing and shrinking, as pure functions: no locks, no clock
 * and no libc. They see two counts, and all the others follow from those. */
#ifndef EXECUTOR_RULES_H
#define EXECUTOR_RULES_H

#include <stdbool.h>
#include <stddef.h>

struct limits {
    size_t core, max, queue;
    bool threads_first; /* grow to max before queueing */
    bool core_timeout;  /* core threads may time out too */
};

struct load {
    size_t threads;
    size_t in_flight; /* tasks taken and not yet finished: running + queued */
};

enum verdict {
    VERDICT_NEW_THREAD,
    VERDICT_IDLE_THREAD,
    VERDICT_QUEUE,
    VERDICT_REFUSE,
};

static inline size_t rules_running(struct load load)
{
    return load.in_flight < load.threads ? load.in_flight : load.threads;
}

static inline size_t rules_queued(struct load load)
{
    return load.in_flight - rules_running(load);
}

static inline size_t rules_idle(struct load load)
{
    return load.threads - rules_running(load);
}

/* Where does the next task go? The first line that applies decides. */
static inline enum verdict rules_admit(struct limits limits, struct load load)
{
    bool may_grow = load.threads < limits.max;

    if (load.threads < limits.core || load.threads == 0)
        return VERDICT_NEW_THREAD;
    if (rules_idle(load) > 0)
        return VERDICT_IDLE_THREAD;
    if (limits.threads_first && may_grow)
        return VERDICT_NEW_THREAD;
    if (rules_queued(load) < limits.queue)
        return VERDICT_QUEUE;
    if (may_grow)
        return VERDICT_NEW_THREAD;
    return VERDICT_REFUSE;
}

/* May an idle thread leave once its keep-alive has passed? */
static inline bool rules_may_time_out(struct limits limits, struct load load)
{
    return rules_idle(load) > 0 && (load.threads > limits.core || limits.core_timeout);
}

/* Must a thread that is between tasks leave at once? */
static inline bool rules_must_retire(struct limits limits, struct load load,
                                     bool shut_down)
{
    return load.threads > limits.max || (shut_down && rules_idle(load) > 0);
}

/* After a resize: should a thread be started for a task that is already queued? */
static inline bool rules_start_for_backlog(struct limits limits, struct load load)
{
    return load.threads < limits.core && rules_queued(load) > 0;
}

#endif
