/* Which of an application's documents are in force, and in what order. */
#ifndef EXPLAIN_PROFILES_H
#define EXPLAIN_PROFILES_H

#include "environment.h"

/* Reads the application's settings files with `read`, and sets its environment.
 * `profiles` is a list with commas, or NULL to let the files say. */
void load_settings(struct application *app, const char *profiles,
                   void (*read)(struct application *, const struct input *));

/* Evaluates an expression such as "prod & !(eu | us)". Commas mean "or". */
bool profiles_match(const struct environment *environment, const char *expression,
                    struct place place);

#endif
