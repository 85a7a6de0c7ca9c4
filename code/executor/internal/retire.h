#ifndef EXECUTOR_RETIRE_H
#define EXECUTOR_RETIRE_H

#include "worker.h"

/* Needs put_lock. Counts a spare thread as a worker again. False if there is none. */
bool executor__recall_spare(struct executor *pool);

/* The next five need both locks. */

/* May one more thread start to leave? This bounds the threads that really exist. */
bool executor__room_to_leave(const struct executor *pool);

/* Stops counting a free worker. It leaves if there is room, or else adds a spare. */
void executor__retire(struct worker *self);

/* The same, if the rules have no place for a worker that has just come free. */
void executor__retire_if_surplus(struct worker *self);

/* Makes spares of the idle workers that the rules no longer allow. */
void executor__dismiss_workers(struct executor *pool);

/* Leaves if there is room, or sleeps until that may have changed. */
void executor__act_as_spare(struct worker *self);

/* The last two must hold no lock. */

/* The last thing that a worker does. */
void executor__leave(struct worker *self);

/* Joins and frees a list of workers that have exited. Returns how many there were. */
size_t executor__join_workers(struct worker *exited);

#endif
