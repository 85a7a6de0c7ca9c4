/* What database pools log: time-outs, statistics and their settings at start-up. */
#ifndef EXPLAIN_DATABASE_H
#define EXPLAIN_DATABASE_H

#include "evidence.h"
#include "logged.h"

void database_read_line(struct messages *messages, const char *line);
void database_report(struct evidence *evidence, const struct logged_pool *log,
                     struct pool *pool);

#endif
