/* The pools that Spring Boot makes from its properties. */
#ifndef EXPLAIN_BOOT_H
#define EXPLAIN_BOOT_H

#include "environment.h"

#define EXECUTION "spring.task.execution."
#define SCHEDULING "spring.task.scheduling."
#define TOMCAT "server.tomcat."
#define HIKARI "spring.datasource.hikari."
#define VIRTUAL_THREADS "spring.threads.virtual.enabled"

/* The keys that bear on those pools, ending with NULL. */
extern const char *const boot_keys[];

/* Sets the limits that spring.task.execution.pool.* gives. */
void boot_configure_executor(struct application *app, struct pool *pool);

/* Call this after the application's code has been read. */
void boot_add_pools(struct application *app);

/* And this before it, for the keys that nothing has asked for: pools under the user's
 * own prefix, other servers' pools, and Boot's keys in the wrong place. */
void explain_other_keys(struct application *app);

#endif
