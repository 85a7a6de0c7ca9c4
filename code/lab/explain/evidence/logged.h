/* What a log has said so far about each pool. */
#ifndef EXPLAIN_LOGGED_H
#define EXPLAIN_LOGGED_H

#include "lab/explain/model.h"

enum {
    RECENT_LINES = 2
};

/* How often something was logged, and the worst case. */
struct sighting {
    size_t count;
    struct place place;
    long size, active, waiting;
};

struct logged_pool {
    struct logged_pool *next;
    const char *name, *kind;
    struct sighting refused, closed, status;
    bool had_room;           /* for more connections, when a request timed out */
    bool was_short;          /* so status keeps only the moments of shortage */
    long largest;            /* the most connections that it was seen to have */
    struct limit stated_max; /* the last that the log gave outright */
};

struct messages {
    struct map by_name;
    struct logged_pool *pools, **end;
    const char *recent[RECENT_LINES];
    const char *held; /* a message that may go on in the next line */
    struct place held_at;
    size_t folds;
    const char *starting; /* the database pool that is listing its settings */
    struct place spring_full, spring_closed, tomcat_full, no_threads, many_pools;
};

/* Adds the pool if it is new. */
struct logged_pool *logged_pool_for(struct messages *messages, const char *kind,
                                    const char *name);

/* Counts it, and keeps it if it is the worst. */
void record_sighting(struct sighting *worst, struct sighting seen);

/* The word that ends at `end`. */
const char *word_before(const char *line, const char *end);

/* The line up to `end`, without any spaces there. */
const char *line_start(const char *line, const char *end);

#endif
