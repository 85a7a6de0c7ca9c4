#include "internal/task.h"

#include <errno.h>
#include <stdlib.h>

/* Puts back what was there instead of clearing it: under caller-runs this thread is
 * the submitter, in the middle of a request of its own. */
static void run_in_context(const struct wrapper *wrapper)
{
    void *previous = wrapper->hooks.swap(wrapper->context, wrapper->hooks.data);

    wrapper->task.run(wrapper->task.arg);
    wrapper->hooks.swap(previous, wrapper->hooks.data);
}

void executor__wrapper_run(void *arg)
{
    const struct wrapper *wrapper = arg;

    if (wrapper->hooks.swap)
        run_in_context(wrapper);
    else
        wrapper->task.run(wrapper->task.arg);
}

static void wrapper_done(void *wrapper, enum executor_outcome outcome)
{
    task_report(executor__unwrap(wrapper), outcome);
}

enum executor_status executor__wrap(struct executor_task *task,
                                    const struct executor_context *hooks)
{
    struct wrapper *wrapper = malloc(sizeof *wrapper);

    if (!wrapper)
        return EXECUTOR_NO_MEMORY;
    *wrapper = (struct wrapper){.task = *task, .deadline = EXECUTOR_FOREVER};
    if (hooks->capture) {
        wrapper->hooks = *hooks;
        if (!hooks->capture(&wrapper->context, hooks->data)) {
            free(wrapper);
            return EXECUTOR_NO_MEMORY;
        }
    }
    *task = (struct executor_task){executor__wrapper_run, wrapper, wrapper_done};
    return EXECUTOR_OK;
}

struct executor_task executor__unwrap(struct wrapper *wrapper)
{
    struct executor_task task = wrapper->task;
    int cause = errno; /* of a failed submit, which the hook must not disturb */

    if (wrapper->hooks.release)
        wrapper->hooks.release(wrapper->context, wrapper->hooks.data);
    free(wrapper);
    errno = cause;
    return task;
}
