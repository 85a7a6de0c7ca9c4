/* From poollab simulate's command line to the simulator's settings. */
#ifndef LAB_SIMULATE_OPTIONS_H
#define LAB_SIMULATE_OPTIONS_H

#include "comparison.h"

/* Reads everything but the results, or exits with one line and status 2. */
struct comparison simulate_options(int argc, char **argv);

#endif
