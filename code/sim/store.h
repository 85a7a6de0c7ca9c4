/* The simulator's containers. Each grows with the backlog, and all zeros is empty. */
#ifndef LAB_SIM_STORE_H
#define LAB_SIM_STORE_H

#include "load.h"
#include "model.h"

/* Things that will happen, soonest first: a binary heap. */
struct agenda {
    struct event {
        int64_t time;
        size_t subject;
    } * events;
    size_t count, room;
};

static inline int64_t agenda_next_time(const struct agenda *agenda)
{
    return agenda->count ? agenda->events[0].time : SIM_NEVER;
}

void agenda_add(struct agenda *agenda, int64_t time, size_t subject);

/* Removes the soonest event, and returns its subject. */
size_t agenda_take(struct agenda *agenda);

/* The clients whose tasks are in the pool or yet to be sent, numbered from 1. */
struct roster {
    union seat {
        struct client client;
        size_t next_free;
    } * seats;
    size_t used, room, first_free;
};

/* May move the seats. Exits if the backlog passes its limit. */
size_t roster_add(struct roster *roster, struct client client);
void roster_remove(struct roster *roster, size_t number);

/* A model of a pool with these settings, on the heap. Its times are nanoseconds. */
struct model pool_create(const struct executor_config *config);
void pool_free(struct model *model);

/* Makes sure that the model has storage for one more thread and one more queued task.
 * Exits if the threads have passed their limit. */
void pool_make_room(struct model *model);

#endif
