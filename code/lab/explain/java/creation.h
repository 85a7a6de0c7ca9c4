/* The expressions that make a pool. */
#ifndef EXPLAIN_CREATION_H
#define EXPLAIN_CREATION_H

#include "java_file.h"

/* new ThreadPoolExecutor(core, max, time, unit, queue, ...) */
void read_constructor(struct java_file *file, struct token *start, struct token *open);

/* Executors.newFixedThreadPool(8) and the like. */
void read_factory(struct java_file *file, struct token *name);

/* builder.corePoolSize(4).build(). The builder that Boot injects starts from its
 * properties; any other variable may have been configured anywhere. */
void read_builder(struct java_file *file, struct token *start, struct token *dot);

void read_new(struct java_file *file, struct token *start);

/* A fragment that starts with the setters. */
void read_undeclared(struct java_file *file, struct token *name);

#endif
