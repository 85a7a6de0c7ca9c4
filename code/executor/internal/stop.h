#ifndef EXECUTOR_STOP_H
#define EXECUTOR_STOP_H

#include "future.h"

/* For a future that will not run: frees its slot, if a pool still counts it. */
void executor__withdraw(struct executor_future *future);

#endif
