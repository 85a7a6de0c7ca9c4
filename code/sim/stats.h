/* Collecting a run's results, in memory that does not grow with its length. */
#ifndef SIM_STATS_H
#define SIM_STATS_H

#include "executor/internal/rules.h"
#include "results.h"

struct stats {
    struct sim_result result;
    size_t most_rows;
    int64_t row_ends;
    struct sim_counts *row; /* the timeline's last: count events here */
    struct wait_bucket *buckets;
    uint64_t started;
    double total_wait;
};

void stats_begin(struct stats *stats, const struct sim_config *config);

/* Moves on to the row that holds `now`. `load` is the pool's since the last event. */
void stats_advance(struct stats *stats, int64_t now, struct load load);

void stats_note_load(struct stats *stats, struct load load);
void stats_note_wait(struct stats *stats, int64_t wait);

/* Works out the totals and the percentiles. */
struct sim_result stats_end(struct stats *stats);

#endif
