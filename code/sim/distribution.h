/* Random times that are the same everywhere, drawn from the streams of random.h. */
#ifndef SIM_DISTRIBUTION_H
#define SIM_DISTRIBUTION_H

#include "config.h"
#include "random.h"

/* Above 0 and below 1. */
double sim_random_fraction(uint64_t *stream);

/* A time from this distribution, with this mean in nanoseconds. */
int64_t sim_random_time(uint64_t *stream, enum sim_dist dist, double mean);

/* To the nearest nanosecond, and no further than the horizon. */
int64_t sim_round(double nanoseconds);

#endif
