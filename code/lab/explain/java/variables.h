/* Which declaration each name in a Java file refers to, and what is known of its value.
 */
#ifndef EXPLAIN_VARIABLES_H
#define EXPLAIN_VARIABLES_H

#include "lab/explain/settings/environment.h"
#include "tokens.h"

struct variable {
    struct token *name, *scope_end;
    struct variable *hidden; /* an outer one of the same name */
    const char *type, *class_name;
    const char *injected;   /* the text of its @Value */
    struct token *assigned; /* the last expression that was assigned to it */
    size_t assignments;
    bool is_field, is_ambiguous;
    bool is_set_elsewhere; /* a parameter, or a field that other code can set */
    bool is_final;

    struct pool *pool;              /* the last one that it was seen to hold */
    struct token *created;          /* where that was made */
    const struct pool *initialized; /* the last one that initialize was called on */
    const struct token *set_in;     /* the block with its first setter */
};

/* Sets `variable` in each name's token. */
void bind_variables(struct token *first);

/* If an expression is just a variable with one value, that value's expression. */
struct token *follow_variable(struct token *first);

/* An expression of literals, constants and @Value fields with + - * and /. Anything
 * else is unknown. */
struct value evaluate_java(struct environment *environment, const char *path,
                           struct token *first);

#endif
