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
    bool has_left_library; /* a frame so far was not the JDK's own */
    bool is_worker, is_tomcat, is_scheduler, is_carrier;
};

/* Takes frames from the top down, as "package.Class.method(...". */
void stack_add_frame(struct stack *stack, const char *frame);

enum activity stack_activity(const struct stack *stack);

#endif
