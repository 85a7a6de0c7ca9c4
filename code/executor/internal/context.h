/* Carries the submitter's context to the thread that runs a task, by wrapping the task
 * in another. A pool with context hooks wraps every task; one without wraps none. */
#ifndef EXECUTOR_CONTEXT_H
#define EXECUTOR_CONTEXT_H

#include "../executor.h"

/* Captures the calling thread's context. Leaves *task as it was on failure. */
enum executor_status executor_context_wrap(const struct executor_context *hooks,
                                           struct executor_task *task);

/* Takes a wrapper's arg. Releases the context and returns the task that was inside. */
struct executor_task executor_context_unwrap(void *wrapper);

#endif
