/* Joins what was seen to the pool of the same name. */
#ifndef EXPLAIN_OBSERVED_H
#define EXPLAIN_OBSERVED_H

#include "evidence.h"

#define CONNECTION_ADVICE                                                              \
    "Find what holds the connections: a slow query, a long transaction or a leak. "    \
    "More threads will not help."

/* Lets a pool be found by its names, unless another pool has them too. */
void observed_index(struct evidence *evidence, struct pool *pool);

/* The pool with that name or thread prefix, or NULL. */
struct pool *observed_find(struct evidence *evidence, const char *kind,
                           const char *name);

/* The same, or else a new pool whose limits are unknown. */
struct pool *observed_pool(struct evidence *evidence, const char *kind,
                           const char *name, struct place place);

/* A rejection does not name its pool. This is the only one with its limits, or NULL. */
struct pool *observed_by_limits(struct evidence *evidence, const char *kind, long max,
                                long queue);

/* What is running wins over what the settings say, and a difference is reported. */
void observed_limit(struct evidence *evidence, struct pool *pool, struct limit *limit,
                    long value, struct place place);

void observed_state(struct pool *pool, const char *state);

/* ", set at FILE:LINE", or nothing. */
const char *where_set(const struct limit *limit);

#endif
