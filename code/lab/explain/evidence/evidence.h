/* The state that the readers of logs, thread dumps and metrics share. */
#ifndef EXPLAIN_EVIDENCE_H
#define EXPLAIN_EVIDENCE_H

#include "lab/explain/model.h"

struct evidence {
    struct report *report;
    struct place place; /* of the line being read */
    struct map pools;   /* by name and by runtime name; see observed.h */
    struct map by_limits;
    struct pool *only_tomcat;
    struct dump *dump;
    struct messages *messages;
    struct metrics *metrics;
};

#endif
