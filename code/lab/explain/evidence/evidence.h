/* What a running service left behind: logs, thread dumps and metrics. One file may hold
 * them all, so every line is offered to each reader. */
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

/* Call this once the settings have been read, so that evidence can join their pools. */
struct evidence *evidence_create(struct report *report);

/* Changes the text. */
void read_evidence(struct evidence *evidence, const char *path, char *text);

#endif
