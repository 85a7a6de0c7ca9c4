/* What Spring, the JDK or Tomcat would make of a list of settings. */
#ifndef LAB_READING_H
#define LAB_READING_H

#include "words.h"

#include <executor.h>

struct reading {
    enum original original;
    bool guessed; /* the original was inferred from the spelling */
    struct executor_config config;
    bool virtual_threads, await, reject_at_limit;
    bool core_lowered; /* a Tomcat connector cuts its core down to its max */
    int64_t await_ms;
    size_t connections;
    const struct word *source[MEANING_COUNT]; /* NULL where the default stands */
    const char *no_effect[MOST_WORDS];        /* for each word: why, or NULL */
    bool unrelated[MOST_WORDS];               /* it is not about limits, like a port */
};

/* Words may describe both of a Boot application's pools. Fills in a reading for each
 * pool and returns how many. Exits if the original would refuse the settings. */
size_t read_pools(const struct words *words, struct reading readings[2]);

const char *preset_of(enum original original);

static inline bool is_tomcat(const struct reading *reading)
{
    return TOMCAT_POOLS & 1U << reading->original;
}

/* True if every task gets a new thread. */
static inline bool has_no_pool(const struct reading *reading)
{
    return reading->virtual_threads || reading->original == SPRING_SIMPLE;
}

#endif
