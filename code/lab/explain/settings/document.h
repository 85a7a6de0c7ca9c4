/* Boot's settings files, each read into one or more flat lists of properties. */
#ifndef EXPLAIN_DOCUMENT_H
#define EXPLAIN_DOCUMENT_H

#include "lab/explain/application.h"

struct property {
    struct property *next;
    const char *key, *value; /* as written */
    const char *name;        /* the key's relaxed form */
    struct place place;
    const struct document *document;
    struct property *overridden; /* the same name, with lower precedence */
    size_t rank;                 /* the higher wins; 0 if it is not in force */
    bool is_used;                /* something has asked for it */
};

struct document {
    struct document *next;
    const struct input *input;
    struct property *properties, *last_property;
    bool is_system;      /* it holds the JVM's -D properties */
    bool is_conditional; /* it belongs to a profile */
    bool is_uncertain;   /* and the active profiles are unknown */
};

struct document *document_add(struct application *app, const struct input *input);
void property_add(struct document *document, const char *key, const char *value,
                  size_t line);

/* Boot's relaxed form: in lower case, without hyphens or underscores. */
char *relaxed(const char *key);

void read_properties(struct application *app, const struct input *input,
                     const char *text);
void read_dotenv(struct application *app, const struct input *input, const char *text);
void read_yaml(struct application *app, const struct input *input, char *text,
               size_t length);

#endif
