/* Chapter 13's procedure: from a service's peak load to its threads and its queue.
 * Little's law and Erlang C give the first pool to try, and the simulator judges it. */
#ifndef SIM_SIZING_H
#define SIM_SIZING_H

#include "results.h"

/* At the peak, fewer than this share of tasks are to be refused or late. */
#define SIZING_GOAL 0.01

enum {
    SIZING_SEEDS = 3,
    SIZING_SLOW_FACTOR = 5,
    SIZING_ONE_WAITS_IN = 5, /* the first pool to try lets one task in this many wait */
};

/* Why no pool can work. These are bits, because several may hold. */
enum sizing_obstacle {
    SIZING_TASKS_TOO_LONG = 1,      /* they miss the time-out with no wait at all */
    SIZING_DATABASE_OVERLOADED = 2, /* the connections cannot keep up */
    SIZING_DATABASE_TOO_BUSY = 4,   /* they can, but tasks wait too long for them */
    SIZING_TOO_MANY_THREADS = 8,    /* more than SIM_MOST_THREADS */
};

enum sizing_threads_reason {
    SIZING_FEW_WAIT,     /* Erlang C's number */
    SIZING_FEWER_MISSED, /* more than that, which left too little margin */
    SIZING_ONE_EACH,     /* fewer, since each task needs a connection throughout */
    SIZING_SCALED_UP,    /* `scale` times what a share of the load needs */
};

enum sizing_queue_reason {
    SIZING_CLEARS_WHEN_SLOW, /* as many as start within the longest wait on a slow day
                              */
    SIZING_CLEARS_IN_TIME,   /* on an ordinary day, since the peak needs that many */
    SIZING_HAND_OFF,         /* that is less than one */
    SIZING_AMPLE,            /* that is far more than chance would ever fill */
};

enum sizing_day {
    SIZING_PEAK,
    SIZING_TWICE_THE_PEAK,
    SIZING_SLOW, /* the database, or without connections the whole task */
    SIZING_DAYS,
};

/* Shares of the tasks, once the pool has settled, over all the seeds. */
struct sizing_outcome {
    double refused; /* or dropped for their age */
    double late;
};

struct sizing {
    /* NULL, or what is wrong with the question. If it is set, nothing else is. */
    const char *problem;

    double load, connection_load; /* how many of each are busy, by Little's law */
    double too_long;              /* the share of tasks longer than the time-out */
    int64_t slow_task;            /* the 95th percentile of their lengths */

    /* If there are obstacles, these two would remove them, and the rest is not set. */
    unsigned obstacles;
    int64_t timeout_needed;
    size_t connections_needed;

    size_t threads, queue;
    int64_t max_wait_ms;
    enum sizing_threads_reason threads_reason;
    enum sizing_queue_reason queue_reason;
    double wait_share; /* of timeout - slow_task, or 0 if the caller set the wait */
    size_t scale;      /* the simulator ran one part in this many of the service */

    enum sim_bottleneck bottleneck; /* the limit that a rising load meets first */
    double capacity;                /* the tasks a second at which it does */

    /* With the queue's limit alone, and when max_wait_ms drops tasks as well. */
    struct sizing_outcome plain[SIZING_DAYS], dropping[SIZING_DAYS];
};

/* Reads the service's rate, time-out, task lengths and connections, and in its pool
 * only max_wait_ms, which is a ceiling on the wait to allow. */
struct sizing sizing_of(const struct sim_config *service);

#endif
