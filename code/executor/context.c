#include "internal/context.h"
#include "internal/pool.h"

#include <errno.h>

struct wrapper {
    struct executor_task task;
    void *context;
    struct executor_context hooks; /* a copy: a refused task may outlive its pool */
};

/* Puts back what was there instead of clearing it: under caller-runs this thread is
 * the submitter, in the middle of a request of its own. */
static void run_in_context(void *arg)
{
    struct wrapper *wrapper = arg;
    void *previous = wrapper->hooks.swap(wrapper->context, wrapper->hooks.data);

    wrapper->task.run(wrapper->task.arg);
    wrapper->hooks.swap(previous, wrapper->hooks.data);
}

static void wrapper_done(void *wrapper, enum executor_outcome outcome)
{
    task_report(executor_context_unwrap(wrapper), outcome);
}

enum executor_status executor_context_wrap(const struct executor_context *hooks,
                                           struct executor_task *task)
{
    struct wrapper *wrapper = malloc(sizeof *wrapper);

    if (!wrapper)
        return EXECUTOR_NO_MEMORY;
    *wrapper = (struct wrapper){.task = *task, .hooks = *hooks};
    if (!hooks->capture(&wrapper->context, hooks->data)) {
        free(wrapper);
        return EXECUTOR_NO_MEMORY;
    }
    *task = (struct executor_task){run_in_context, wrapper, wrapper_done};
    return EXECUTOR_OK;
}

struct executor_task executor_context_unwrap(void *wrapper)
{
    struct wrapper held = *(struct wrapper *)wrapper;
    int cause = errno; /* of a failed submit, which the hook must not disturb */

    free(wrapper);
    if (held.hooks.release)
        held.hooks.release(held.context, held.hooks.data);
    errno = cause;
    return held.task;
}
