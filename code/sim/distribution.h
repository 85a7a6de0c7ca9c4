/* Random times that are the same everywhere, drawn from the streams of random.h. */
#ifndef SIM_DISTRIBUTION_H
#define SIM_DISTRIBUTION_H

#include "config.h"
#include "random.h"

/* Above 0 and below 1. */
double sim_random_fraction(uint64_t *stream);

/* An exponential time with this mean in nanoseconds. */
int64_t sim_random_gap(uint64_t *stream, double mean);

int64_t sim_random_length(uint64_t *stream, const struct sim_config *config);

/* Makes task lengths lognormal, with these percentiles. Returns NULL, or why not. */
const char *sim_set_percentiles(struct sim_config *config, int64_t p50, int64_t p99);

/* The share of tasks that are longer than this. */
double sim_share_longer(const struct sim_config *config, int64_t length);

/* The least length that no more than this share of tasks exceed. */
int64_t sim_length_exceeded_by(const struct sim_config *config, double share);

/* To the nearest nanosecond, and no further than the horizon. */
int64_t sim_round(double nanoseconds);

#endif
