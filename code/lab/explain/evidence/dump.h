/* Thread dumps: jstack's and Thread.print's, Thread.dump_to_file's in text and JSON,
 * and those of Boot's actuator. */
#ifndef EXPLAIN_DUMP_H
#define EXPLAIN_DUMP_H

#include "evidence.h"

struct dump *dump_create(void);

/* Each returns true if what it was given is part of a dump. */
bool dump_read_line(struct evidence *evidence, const char *line);
bool dump_read_member(struct evidence *evidence, const char *key, const char *value);

void dump_end_object(struct evidence *evidence);
void dump_finish(struct evidence *evidence);

#endif
