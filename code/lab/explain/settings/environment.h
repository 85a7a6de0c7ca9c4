/* The properties that are in force, with Boot's names and placeholders. */
#ifndef EXPLAIN_ENVIRONMENT_H
#define EXPLAIN_ENVIRONMENT_H

#include "document.h"
#include "value.h"

struct environment {
    struct report *report;
    struct map by_name, by_key; /* from files, relaxed and as written */
    struct map variables;
    size_t count;
    struct map profiles; /* the active ones, each with its position */
    bool profiles_unknown;
    bool has_settings; /* false if no settings file was given at all */
};

struct environment *environment_create(struct report *report);

/* Adds a document that overrides those before it. */
void environment_add(struct environment *environment, struct document *document);

/* The property in force, or NULL. Marks it, and those that it overrides, as used. */
struct property *environment_find(struct environment *environment, const char *key);

/* That property's value, with its placeholders replaced. */
struct value environment_get(struct environment *environment, const char *key);

/* Replaces the placeholders in any text. */
struct value environment_resolve(struct environment *environment, struct value value);

#endif
