#include "stall.h"

static struct load after(struct load load, enum verdict verdict, size_t tasks)
{
    load.in_flight += tasks;
    if (verdict == VERDICT_NEW_THREAD)
        load.threads += tasks;
    return load;
}

/* How many tasks in a row, up to `most`, get the verdict of the first. A limit can be
 * two billion, so this halves the range and does not ask about each task. */
static size_t run_length(struct limits limits, struct load load, size_t most)
{
    enum verdict verdict = rules_admit(limits, load);
    size_t least = 1;

    while (least < most) {
        size_t middle = least + (most - least) / 2;

        if (rules_admit(limits, after(load, verdict, middle)) == verdict)
            least = middle + 1;
        else
            most = middle;
    }
    return least;
}

struct stall stall_of(const struct executor_config *config)
{
    struct limits limits = rules_limits(config);
    struct load load = {.threads = config->prestart ? limits.core : 0};
    struct stall stall = {0};

    for (bool endless = false; !endless;) {
        struct stretch stretch = {.verdict = rules_admit(limits, load),
                                  .first = load.in_flight + 1};
        bool starts_threads = stretch.verdict == VERDICT_NEW_THREAD;
        size_t most = EXECUTOR_UNBOUNDED;

        if (starts_threads && load.threads < limits.core)
            most = limits.core - load.threads;
        else if (starts_threads)
            stretch.past_core = true;
        load = after(load, stretch.verdict, run_length(limits, load, most));
        endless = stretch.verdict == VERDICT_REFUSE ||
                  load.threads == EXECUTOR_UNBOUNDED ||
                  rules_queued(load) == EXECUTOR_UNBOUNDED;
        stretch.endless = endless;
        stretch.last = load.in_flight;
        stretch.threads = load.threads;
        stall.stretches[stall.count++] = stretch;
    }
    return stall;
}
