#include "stats.h"
#include "must.h"

#include <stdlib.h>

enum {
    PER_DOUBLING = 128, /* so that a bucket is less than 1% wide */
    BUCKETS = 64 * PER_DOUBLING,
    CHOSEN_ROWS = 120,       /* the most for the load itself, when we choose the step */
    MOST_CHOSEN_ROWS = 1000, /* and with the tail after it */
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
    stats->buckets = must_allocate(BUCKETS, sizeof *stats->buckets);
    result->timeline = must_allocate(stats->most_rows, sizeof *result->timeline);
    result->step = config->step ? config->step : choose_step(config->duration);
    result->rows = 1;
    stats->row = result->timeline;
    stats->row_ends = result->step;
}

static void raise_to(uint64_t *peak, uint64_t value)
{
    if (value > *peak)
        *peak = value;
}

static struct sim_counts sum_rows(const struct sim_counts *rows, size_t count)
{
    struct sim_counts sum = {0};

    for (size_t i = 0; i < count; i++) {
        sum.arrived += rows[i].arrived;
        sum.in_time += rows[i].in_time;
        sum.late += rows[i].late;
        sum.rejected += rows[i].rejected;
        sum.dropped += rows[i].dropped;
        raise_to(&sum.peak_threads, rows[i].peak_threads);
        raise_to(&sum.peak_running, rows[i].peak_running);
        raise_to(&sum.peak_queue, rows[i].peak_queue);
    }
    return sum;
}

static void double_the_step(struct sim_result *result)
{
    result->rows /= 2;
    result->step *= 2;
    for (size_t i = 0; i < result->rows; i++)
        result->timeline[i] = sum_rows(&result->timeline[2 * i], 2);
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
    raise_to(&stats->row->peak_threads, load.threads);
    raise_to(&stats->row->peak_running, rules_running(load));
    raise_to(&stats->row->peak_queue, rules_queued(load));
}

static size_t bucket_of(int64_t wait)
{
    int halvings = 0;

    if (wait >= 2 * PER_DOUBLING) /* keep the top eight bits */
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

    result.total = sum_rows(result.timeline, result.rows);
    if (stats->started > 0)
        result.wait_mean = (int64_t)(stats->total_wait / (double)stats->started);
    result.wait_p50 = percentile(stats, 50);
    result.wait_p95 = percentile(stats, 95);
    result.wait_p99 = percentile(stats, 99);
    result.wait_max = percentile(stats, 100);
    free(stats->buckets);
    return result;
}

struct sim_counts sim_between(const struct sim_result *result, int64_t from, int64_t to)
{
    int64_t end = (int64_t)result->rows * result->step;

    if (to > end)
        to = end;
    if (from >= to)
        return (struct sim_counts){0};

    int64_t first = from / result->step;
    int64_t last = (to - 1) / result->step;
    return sum_rows(&result->timeline[first], (size_t)(last - first + 1));
}

void sim_result_free(struct sim_result *result)
{
    free(result->timeline);
    result->timeline = NULL;
}
