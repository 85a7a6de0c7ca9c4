/* What Spring's annotations say about a Java class or method. */
#ifndef EXPLAIN_ANNOTATIONS_H
#define EXPLAIN_ANNOTATIONS_H

#include "lab/explain/application.h"
#include "tokens.h"

struct annotated {
    struct token *rest;      /* the first token after the annotations */
    struct token *body;      /* the '{' of a class or method, or NULL */
    const char *name, *type; /* a method's, and the class that it returns */
    const char *prefix;      /* of @ConfigurationProperties */
    bool is_bean, is_candidate, is_boot_application, imports_executors;
    bool is_conditional; /* whether it is loaded cannot be told */
    bool is_inactive;    /* its @Profile is not */
};

/* Reads the annotations that start at an '@', and the declaration after them. */
struct annotated read_annotations(struct application *app, const char *path,
                                  struct token *at);

#endif
