/* The setters of Spring's executors, the JDK's pool and HikariCP, however they are
 * called: from Java, from XML or through properties. */
#ifndef EXPLAIN_BEAN_H
#define EXPLAIN_BEAN_H

#include "value.h"

/* A pool for a class's simple name, or NULL if that class is not modelled. */
struct pool *bean_create(const char *class_name, const char *name, struct place place);

/* Whether a bean of this class switches off Boot's executor, or its scheduler. */
bool is_executor_class(const char *class_name);
bool is_scheduler_class(const char *class_name);

/* Applies a property such as "corePoolSize". Returns false if the value is not of the
 * right type. Properties that do not bear on the pool's limits are passed over. */
bool bean_set(struct pool *pool, const char *property, struct value value);

/* The policy, from the handler's simple class name. Any but the JDK's is unknown. */
void bean_set_handler(struct pool *pool, const char *class_name);

/* A queue's capacity from its class, and from its constructor's argument if it has one.
 */
void bean_set_queue(struct pool *pool, const char *class_name, struct value capacity);

#endif
