/* The load simulator: clients send tasks to a model of the pool, in virtual time. The
 * same settings give the same results with any compiler and any maths library.
 *
 *     struct sim_config config = sim_defaults(jdk_pool(4, 4, 16));
 *     config.rate = 100;
 *     config.task_time = 25 * SIM_MS;
 *     struct sim_result result = sim_run(&config);
 *     ...
 *     sim_result_free(&result);
 *
 * Nothing in this folder prints, and only memory.c needs a libc, so the rest compiles
 * to WebAssembly as it is. */
#ifndef SIM_SIM_H
#define SIM_SIM_H

#include "config.h"
#include "results.h"

/* Sets the result's `problem` if the run is, or turns out to be, past a limit. */
struct sim_result sim_run(const struct sim_config *config);

#endif
