#include "stats.h"
#include "maths.h"
#include "memory.h"
#include "run_limits.h"

enum {
    PER_DOUBLING = 128, /* so that a bucket is less than 1% wide */
    BUCKETS = 64 * PER_DOUBLING,
    CHOSEN_ROWS = 120,       /* without config->step: the most rows for the load */
    MOST_CHOSEN_ROWS = 1000, /* and for the load with the backlog that it leaves */
};

struct wait_bucket {
    uint64_t count;
    int64_t longest;
};

/* The shortest of 1 ms, 2 ms, 5 ms, 10 ms and so on that gives few enough rows. */
static int64_t choose_step(int64_t duration)
{
    int64_t step = SIM_MS;

    for (int i = 0; step * CHOSEN_ROWS < duration; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

void stats_begin(struct stats *stats, const struct sim_config *config)
{
    struct sim_result *result = &stats->result;

    *stats =
        (struct stats){.most_rows = config->step ? SIM_MOST_ROWS : MOST_CHOSEN_ROWS};
    stats->buckets = sim_allocate(BUCKETS, sizeof *stats->buckets);
    result->timeline = sim_allocate(stats->most_rows, sizeof *result->timeline);
    result->step = config->step ? config->step : choose_step(config->duration);
    result->rows = 1;
    stats->row = result->timeline;
    stats->row_ends = result->step;
}

static void double_the_step(struct sim_result *result)
{
    result->rows /= 2;
    result->step *= 2;
    for (size_t i = 0; i < result->rows; i++)
        result->timeline[i] = sim_sum_rows(&result->timeline[2 * i], 2);
}

void stats_advance(struct stats *stats, int64_t now, struct load load)
{
    struct sim_result *result = &stats->result;

    while (now >= stats->row_ends) {
        if (result->rows == stats->most_rows)
            double_the_step(result);
        stats->row = &result->timeline[result->rows++];
        *stats->row = (struct sim_counts){0};
        stats->row_ends += result->step;
        stats_note_load(stats, load);
    }
}

void stats_note_load(struct stats *stats, struct load load)
{
    sim_raise_peak(&stats->row->peak_threads, load.threads);
    sim_raise_peak(&stats->row->peak_running, rules_running(load));
    sim_raise_peak(&stats->row->peak_queue, rules_queued(load));
}

/* Waits that agree in their top eight bits share a bucket. */
static size_t bucket_of(int64_t wait)
{
    int halvings = 0;

    if (wait >= 2 * PER_DOUBLING)
        halvings = 56 - __builtin_clzll((unsigned long long)wait);
    return (size_t)halvings * PER_DOUBLING + (size_t)(wait >> halvings);
}

void stats_note_wait(struct stats *stats, int64_t wait)
{
    struct wait_bucket *bucket = &stats->buckets[bucket_of(wait)];

    bucket->count++;
    if (wait > bucket->longest)
        bucket->longest = wait;
    stats->started++;
    stats->total_wait += (double)wait;
}

static int64_t percentile(const struct stats *stats, uint64_t percent)
{
    const struct wait_bucket *bucket = stats->buckets;

    for (uint64_t seen = bucket->count; seen * 100 < stats->started * percent;)
        seen += (++bucket)->count;
    return bucket->longest;
}

struct sim_result stats_end(struct stats *stats)
{
    struct sim_result result = stats->result;

    result.total = sim_sum_rows(result.timeline, result.rows);
    if (stats->started > 0)
        result.wait_mean = (int64_t)(stats->total_wait / (double)stats->started);
    result.wait_p50 = percentile(stats, 50);
    result.wait_p95 = percentile(stats, 95);
    result.wait_p99 = percentile(stats, 99);
    result.wait_max = percentile(stats, 100);
    sim_free(stats->buckets);
    return result;
}
