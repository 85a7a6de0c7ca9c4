/* The calls that configure a pool once it has been made. */
#ifndef EXPLAIN_SETTERS_H
#define EXPLAIN_SETTERS_H

#include "java_file.h"

struct value value_of(struct java_file *file, struct token *first, const char *key);

/* @ConfigurationProperties on a @Bean method calls the setters after the method has. */
void bind_properties(struct java_file *file, struct pool *pool, const char *prefix);

void set_policy(struct pool *pool, struct token *first);

/* From a number and a TimeUnit. */
void set_keep_alive(struct java_file *file, struct pool *pool, struct token *time,
                    struct token *unit);

/* Applies a call such as setCorePoolSize(4), or a builder's corePoolSize(4). */
void call_setter(struct java_file *file, struct pool *pool, struct token *name,
                 bool is_certain);

/* A use of a variable that holds a pool. */
void read_use(struct java_file *file, struct token *name);

/* A setter on something that this file did not create. */
void read_foreign_setter(struct java_file *file, const struct token *name);

/* It may be setting a pool that a helper method in this file returned. */
void report_foreign_setter(struct java_file *file, struct pool *first);

#endif
