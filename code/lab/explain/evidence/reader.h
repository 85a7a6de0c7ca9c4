/* Reads what a running service left behind: logs, thread dumps and metrics. One file
 * may hold them all, so every line is offered to the reader of each. */
#ifndef EXPLAIN_READER_H
#define EXPLAIN_READER_H

#include "evidence.h"

/* Call this once the settings have been read, so that evidence can join their pools. */
struct evidence *evidence_create(struct report *report);

/* Changes the text. */
void read_evidence(struct evidence *evidence, const char *path, char *text);

#endif
