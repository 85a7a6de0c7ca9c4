/* What a simulation found: the totals, and a timeline. */
#ifndef SIM_RESULTS_H
#define SIM_RESULTS_H

#include "config.h"

/* Each attempt is a task: arrived = in_time + late + rejected + dropped. */
struct sim_counts {
    uint64_t arrived;
    uint64_t in_time, late; /* completed, with the client still there or gone */
    uint64_t rejected;      /* refused or discarded by the pool's policy */
    uint64_t dropped;       /* expired: queued for longer than max_wait_ms */
    uint64_t peak_threads, peak_running, peak_queue;
};

struct sim_result {
    /* NULL, or the limit that stopped the run. If it is set, nothing else is. */
    const char *problem;

    struct sim_counts total;
    uint64_t clients;       /* total.in_time of them were served */
    uint64_t ran_on_caller; /* these count as completed, with no wait */

    /* Time in the queue, over the tasks that started. Percentiles are within 1%. */
    int64_t wait_mean, wait_p50, wait_p95, wait_p99, wait_max;

    /* From the end of the trouble until a new task would start at once and no client
     * who met the trouble is waiting to retry. SIM_NEVER if the load stopped first;
     * 0 if there was no trouble. */
    int64_t recovery;
    int64_t busy_after; /* from `duration` to the end of the last task */

    /* timeline[i] is what happened from i * step up to (i + 1) * step. The step
     * doubles as often as is needed to fit a long tail into SIM_MOST_ROWS. */
    struct sim_counts *timeline;
    size_t rows;
    int64_t step;
};

/* Adds up the counts, and takes the highest of each peak. */
struct sim_counts sim_sum_rows(const struct sim_counts *rows, size_t count);

/* Sums the timeline's rows that overlap the time from `from` up to `to`. */
struct sim_counts sim_between(const struct sim_result *result, int64_t from,
                              int64_t to);

void sim_result_free(struct sim_result *result);

#endif
