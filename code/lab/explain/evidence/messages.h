/* Log messages: the JDK's and Spring's rejections, and database time-outs. */
#ifndef EXPLAIN_MESSAGES_H
#define EXPLAIN_MESSAGES_H

#include "evidence.h"

enum {
    HIGH_POOL_NUMBER = 1000 /* no program needs so many pools */
};

/* The N of a name that starts pool-N-thread, as the JDK's threads do, or 0. */
long pool_number(const char *name);

struct messages *messages_create(void);

/* The line must last until messages_finish. */
void messages_read_line(struct evidence *evidence, const char *line);
void messages_finish(struct evidence *evidence);

#endif
