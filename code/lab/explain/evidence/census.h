/* Counts the threads of a dump by pool and by activity, and says what stands out. */
#ifndef EXPLAIN_CENSUS_H
#define EXPLAIN_CENSUS_H

#include "evidence.h"
#include "stack.h"

struct thread {
    const char *name;
    struct place place;
    struct stack stack;
    const char *awaited; /* the id of the object that it waits for */
    bool is_virtual;
    bool lists_virtual; /* its dump is of a kind that has virtual threads in it */
};

struct census *census_create(void);
void census_count(struct census *census, const struct thread *thread);
void census_hold(struct census *census, const struct thread *holder, const char *lock);
void census_deadlock(struct census *census, struct place place);

/* Ends a dump. Of several in one file, each pool is reported at its worst. */
void census_next_dump(struct census *census);

void census_report(struct census *census, struct evidence *evidence);

#endif
