/* The pools that a Java file creates, and the beans that switch off Boot's. */
#ifndef EXPLAIN_JAVA_H
#define EXPLAIN_JAVA_H

#include "lab/explain/application.h"

void read_java(struct application *app, const char *path, const char *text);

/* Kotlin, Groovy and Scala are not read. This reports a file that mentions a pool. */
void read_other_language(struct application *app, const char *path, const char *text);

#endif
