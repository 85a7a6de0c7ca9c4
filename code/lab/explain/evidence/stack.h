/* What a thread is doing, judged from its stack. */
#ifndef EXPLAIN_STACK_H
#define EXPLAIN_STACK_H

#include <stdbool.h>
#include <stddef.h>

enum activity {
    IDLE,
    ON_CONNECTION,
    ON_FUTURE,
    ON_LOCK,
    ON_SIGNAL, /* a semaphore or a latch */
    ON_SOCKET,
    OTHER_WORK,
    NO_STACK,
    ACTIVITY_COUNT,
};

extern const char *const activity_names[ACTIVITY_COUNT];

/* Start with zeros. */
struct stack {
    size_t frames;
    bool is_blocked; /* on a monitor */
    bool has[ACTIVITY_COUNT];
    const char *caller;     /* the first frame that is not the JDK's own */
    bool runs_refused_task; /* under CallerRunsPolicy */
    bool is_worker, is_tomcat, is_scheduler, is_carrier;
};

/* Takes frames from the top down, as "package.Class.method(...". */
void stack_add_frame(struct stack *stack, const char *frame);

enum activity stack_activity(const struct stack *stack);

#endif
