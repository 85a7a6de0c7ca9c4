/* The load simulator: clients send tasks to a model of the pool, in virtual time. The
 * same settings give the same results with any compiler and any maths library.
 *
 *     struct sim_config config = sim_defaults();
 *     config.pool = jdk_pool(4, 4, 16);
 *     config.rate = 100;
 *     config.task_time = 25 * SIM_MS;
 *     struct sim_result result = sim_run(&config);
 *     ...
 *     sim_result_free(&result);
 */
#ifndef LAB_SIM_H
#define LAB_SIM_H

#include <executor.h>

/* Every time is a whole number of nanoseconds. */
#define SIM_MS INT64_C(1000000)
#define SIM_SECOND (1000 * SIM_MS)
#define SIM_NEVER INT64_MAX
#define SIM_HORIZON (SIM_SECOND * 3600 * 24 * 365 * 100)

enum {
    SIM_MOST_TASKS = 1000000000, /* counting every attempt that a client might make */
    SIM_MOST_BACKLOG = 10000000, /* running, queued or waiting to be tried again */
    SIM_MOST_THREADS = 1000000,
    SIM_MOST_RATE = 10000000,
    SIM_MOST_ATTEMPTS = 100,
    SIM_MOST_ROWS = 100000,
};

enum sim_dist {
    SIM_FIXED,
    SIM_EXPONENTIAL,
    SIM_LOGNORMAL, /* sigma is 1, so 1 task in 100 takes over 6 times the mean */
};

struct sim_arrival {
    int64_t time, length;
};

struct sim_config {
    struct executor_config pool; /* with one of the JDK's four policies */
    int64_t drop_after; /* skip a task that has waited longer than this; 0 for never */

    /* Clients arrive at random until `duration`. The run ends when all are done. */
    double rate;
    int64_t duration;
    int64_t task_time; /* the mean */
    enum sim_dist task_dist;
    uint64_t seed;

    /* A client who leaves does not cancel the task. */
    int64_t timeout;     /* for each attempt; 0 to wait for ever */
    size_t attempts;     /* 1 for no retries */
    int64_t retry_delay; /* after a refusal or a time-out */
    bool jitter;         /* make each delay anything from 0 to twice retry_delay */

    /* Trouble: a burst, a slow spell or both, starting at the same moment. */
    int64_t trouble_at;
    size_t burst;       /* extra clients */
    int64_t burst_over; /* evenly spread over this long; 0 for all at once */
    int64_t slow_for;
    double slow_factor; /* work goes this many times slower; 0 stalls it altogether */

    /* If set, these clients, in order of time, replace the random ones. */
    const struct sim_arrival *script;
    size_t script_length;

    int64_t step;                      /* of the timeline; 0 to have one chosen */
    void (*progress)(double fraction); /* called now and then, unless it is NULL */
};

/* Each attempt is a task: arrived = in_time + late + rejected + dropped. */
struct sim_counts {
    uint64_t arrived;
    uint64_t in_time, late; /* completed, with the client still there or gone */
    uint64_t rejected;      /* refused or discarded by the pool's policy */
    uint64_t dropped;       /* skipped because of drop_after */
    uint64_t peak_threads, peak_running, peak_queue;
};

struct sim_result {
    struct sim_counts total;
    uint64_t clients;       /* total.in_time of them were served */
    uint64_t ran_on_caller; /* these count as completed, with no wait */

    /* Time in the queue, over the tasks that started. Percentiles are within 1%. */
    int64_t wait_mean, wait_p50, wait_p95, wait_p99, wait_max;

    /* From the end of the trouble until a new task would start at once and no client
     * who met the trouble is waiting to retry. SIM_NEVER if the load stopped first;
     * 0 if there was no trouble. */
    int64_t recovery;
    int64_t busy_after; /* from `duration` to the end of the last task */

    /* timeline[i] is what happened from i * step up to (i + 1) * step. The step
     * doubles as often as is needed to fit a long tail into SIM_MOST_ROWS. */
    struct sim_counts *timeline;
    size_t rows;
    int64_t step;
};

/* A minute of 100 ms tasks at 50 a second, on 8 threads with an unbounded queue. */
struct sim_config sim_defaults(void);

bool sim_has_trouble(const struct sim_config *config);

/* NULL, or which limit the run can be expected to pass. */
const char *sim_problem(const struct sim_config *config);

/* Exits with one line and status 2 if the run is, or turns out to be, past a limit. */
struct sim_result sim_run(const struct sim_config *config);

/* Sums the timeline's rows that overlap the time from `from` up to `to`. */
struct sim_counts sim_between(const struct sim_result *result, int64_t from,
                              int64_t to);

void sim_result_free(struct sim_result *result);

static inline double sim_seconds(int64_t time)
{
    return (double)time / (double)SIM_SECOND;
}

#endif
