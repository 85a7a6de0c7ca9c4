/* The parts of poollab simulate that surround the engine in sim.h. */
#ifndef LAB_SIMULATE_H
#define LAB_SIMULATE_H

#include "cli/settings.h"
#include "sim/sim.h"

/* One run, or two on the same arrivals. */
struct comparison {
    size_t count;
    struct sim_config configs[2];
    struct sim_result results[2];
    bool json, csv, plot;
    bool names_tomcat; /* a preset did, so the report says how the model differs */
};

extern const char *const dist_names[];

/* Reads everything but the results, or exits with one line and status 2. */
struct comparison simulate_options(int argc, char **argv);

void simulate_print_summary(const struct comparison *comparison);
void simulate_print_json(const struct comparison *comparison);
void simulate_print_csv(const struct comparison *comparison);
void simulate_print_plot(const struct comparison *comparison);

/* "A" or "B". */
static inline char run_letter(size_t index)
{
    return index == 0 ? 'A' : 'B';
}

/* "250 ms", "1.25 s" or "3 h": three figures or so, in a unit that suits. */
struct phrase time_phrase(int64_t time);

#endif
