/* The settings of a simulation: a pool, its clients, and what goes wrong. */
#ifndef SIM_CONFIG_H
#define SIM_CONFIG_H

#include <executor.h>

/* Every time is a whole number of nanoseconds. */
#define SIM_MS INT64_C(1000000)
#define SIM_SECOND (1000 * SIM_MS)
#define SIM_NEVER INT64_MAX
#define SIM_HORIZON (SIM_SECOND * 3600 * 24 * 365 * 100)

static inline double sim_seconds(int64_t time)
{
    return (double)time / (double)SIM_SECOND;
}

enum sim_dist {
    SIM_FIXED,
    SIM_EXPONENTIAL,
    SIM_LOGNORMAL, /* with a sigma of 1, 1 task in 100 takes over 6 times the mean */
};

/* Indexed by enum sim_dist, and ended by NULL. */
extern const char *const sim_dist_names[];

struct sim_arrival {
    int64_t time, length;
};

struct sim_config {
    struct executor_config pool; /* with one of the JDK's four policies */

    /* Clients arrive at random until `duration`. The run ends when all are done. */
    double rate;
    int64_t duration;
    int64_t task_time; /* the mean */
    enum sim_dist task_dist;
    double task_sigma; /* for SIM_LOGNORMAL */
    uint64_t seed;

    /* A task first waits on its thread for a connection, keeps it for the share
     * hold / task_time of its length, and then does the rest. */
    size_t connections; /* 0 if tasks need none */
    int64_t hold;
    int64_t connection_timeout; /* a task fails after waiting this long; 0 for never */

    /* A client who leaves does not cancel the task. */
    int64_t timeout;     /* for each attempt; 0 to wait for ever */
    size_t attempts;     /* 1 for no retries */
    int64_t retry_delay; /* after a refusal or a time-out */
    bool jitter;         /* make each delay anything from 0 to twice retry_delay */

    /* Trouble: a burst, a slow spell or both, starting at the same moment. If there
     * are connections, the slow spell affects only the time spent holding one. */
    int64_t trouble_at;
    size_t burst;       /* extra clients */
    int64_t burst_over; /* evenly spread over this long; 0 for all at once */
    int64_t slow_for;
    double slow_factor; /* work goes this many times slower; 0 stalls it altogether */

    /* If set, these clients, in order of time, replace the random ones. */
    const struct sim_arrival *script;
    size_t script_length;

    int64_t warm_up; /* the result's `steady` leaves out tasks sent before this */
    int64_t step;    /* of the timeline; 0 to have one chosen */
    void (*progress)(double fraction); /* called now and then, unless it is NULL */
};

/* A minute of 100 ms tasks at 50 a second, sent to this pool. */
struct sim_config sim_defaults(struct executor_config pool);

/* Virtual threads: one for each task, up to `limit`. Beyond that, `queue` tasks wait
 * and the rest are refused. Either may be EXECUTOR_UNBOUNDED. */
struct executor_config sim_virtual_threads(size_t limit, size_t queue);

/* The tasks a second that this many threads, or the connections, can finish. */
double sim_capacity(const struct sim_config *config, double threads);

/* The pool's max_wait_ms as a time, or SIM_NEVER. */
int64_t sim_max_wait(const struct sim_config *config);

bool sim_has_trouble(const struct sim_config *config);

/* When both the burst and the slow spell are over. */
int64_t sim_trouble_end(const struct sim_config *config);

#endif
