/* Erlang's formulas. `load` is tasks a second x seconds a task. */
#ifndef SIM_ERLANG_H
#define SIM_ERLANG_H

#include <stddef.h>

double erlang_b(size_t threads, double load);
double erlang_c(size_t threads, double load);
double erlang_c_wait(size_t threads, double load);

/* The fewest threads at which no more than this share of tasks have to wait. */
size_t erlang_threads(double load, double share_waiting);

#endif
