/* What an exercise's check is written with. It stops at the first thing that is wrong.
 * Only the main thread may call these. */
#ifndef EXERCISES_MARKER_H
#define EXERCISES_MARKER_H

#include "cli/settings.h"
#include "exercises/tasks.h"
#include "must.h"
#include "stage/trial.h"

/* Each check defines this. */
void check(void);

/* Describes the case that is about to be tried. */
void given(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Unless `holds`, ends the check. The text is what the reader's code did, then SHOULD,
 * then what it should have done. */
void expect(bool holds, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define SHOULD ".\nShould: "

void expect_status(enum executor_status status, enum executor_status wanted);

/* The reader's code has not left this mutex locked. */
void expect_unlocked(pthread_mutex_t *lock);
bool is_locked(pthread_mutex_t *lock);

#endif
