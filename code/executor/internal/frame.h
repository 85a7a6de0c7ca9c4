/* What the calling thread is in the middle of. A worker has one frame for its whole
 * life, and each future that a thread is running adds one. Caller-runs can nest them.
 */
#ifndef EXECUTOR_FRAME_H
#define EXECUTOR_FRAME_H

#include <stddef.h>

struct frame {
    struct worker *worker;          /* NULL on a thread that belongs to no pool */
    struct executor_future *future; /* NULL in a worker's own frame */
    const struct frame *outer;
};

/* The innermost frame, or NULL. This is the library's only global variable. */
extern _Thread_local const struct frame *executor__frame;

static inline struct worker *current_worker(void)
{
    return executor__frame ? executor__frame->worker : NULL;
}

#endif
