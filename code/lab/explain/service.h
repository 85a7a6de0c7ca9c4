/* One pool from a service's own files, for commands other than explain. */
#ifndef EXPLAIN_SERVICE_H
#define EXPLAIN_SERVICE_H

#include <executor.h>

struct service_pool {
    const char *name; /* safe to print */
    struct executor_config config;
    bool virtual_threads;
    bool blocks_at_limit; /* at max_threads, submitters wait and are not refused */
    size_t connections;   /* the database pool's size; 0 if none, several or unknown */
    long connection_timeout_ms; /* its time-out; 0 for never, negative if unknown */
};

/* Reads a file or a project's folder as `poollab explain` does. `name` is a pool's name
 * or kind, such as "async" or "tomcat"; it may be NULL if there is only one thread
 * pool, and so may `profile`. Exits with a message if no single pool fits, or if a
 * setting that would change how it behaves is unknown. */
struct service_pool service_pool_find(const char *path, const char *profile,
                                      const char *name);

#endif
