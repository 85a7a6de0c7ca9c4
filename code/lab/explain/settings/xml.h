/* XML files: Tomcat's server.xml and context.xml, and Spring's beans. */
#ifndef EXPLAIN_XML_H
#define EXPLAIN_XML_H

#include "lab/explain/application.h"
#include "value.h"

/* The attributes that size a connector's own pool. */
#define POOL_ATTRIBUTES "minSpareThreads maxThreads maxQueueSize threadsMaxIdleTime"

struct attribute {
    struct attribute *next;
    struct value value;
};

struct element {
    struct element *parent, *children, *last_child;
    struct element *sibling;
    struct element *next; /* in the order of the file */
    const char *name, *text;
    struct place place;
    struct attribute *attributes;
};

/* The first element, or NULL. The text may be a fragment, with several at its top. */
struct element *parse_xml(struct report *report, const char *path, const char *text,
                          size_t length);

/* Its text is NULL if the element has no such attribute. */
struct value attribute_of(const struct element *element, const char *name);

void read_tomcat_xml(struct application *app, const struct element *first);
void read_spring_xml(struct application *app, const struct element *first);

/* Applies one attribute of a <Connector> or an <Executor>. */
void tomcat_set(struct report *report, struct pool *pool, struct value value);

#endif
