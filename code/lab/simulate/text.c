/* The report for people: the settings in words, then a column for each run. */
#include "cli/settings.h"
#include "duration.h"
#include "report.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    LABEL_WIDTH = 26,
    CELL_WIDTH = 20,
};

static void describe_load(const struct sim_config *config)
{
    if (config->rate > 0)
        printf("Load     %.10g clients a second for %s; ", config->rate,
               duration_phrase(config->duration).text);
    else
        printf("Load     only the burst; ");
    printf("tasks take %s (%s); seed %" PRIu64 "\n",
           duration_phrase(config->task_time).text, sim_dist_names[config->task_dist],
           config->seed);

    struct phrase at = duration_phrase(config->trouble_at);
    if (config->burst)
        printf("Trouble  at %s, %zu extra clients come %s%s\n", at.text, config->burst,
               config->burst_over ? "over " : "at once",
               config->burst_over ? duration_phrase(config->burst_over).text : "");
    if (config->slow_for && config->slow_factor == 0)
        printf("Trouble  at %s, all work stalls for %s\n", at.text,
               duration_phrase(config->slow_for).text);
    else if (config->slow_for)
        printf("Trouble  at %s, work goes %g times slower for %s\n", at.text,
               config->slow_factor, duration_phrase(config->slow_for).text);
}

static bool same_thread_lifetimes(const struct executor_config *a,
                                  const struct executor_config *b)
{
    return a->keep_alive_ms == b->keep_alive_ms && a->core_timeout == b->core_timeout &&
           a->prestart == b->prestart;
}

static void describe_pool(const struct sim_config *config, char letter, bool in_full)
{
    printf("Pool %c   %s, %s, %s", letter, limits_phrase(&config->pool).text,
           growth_names[config->pool.growth], policy_names[config->pool.policy]);
    if (in_full)
        printf("\n         keep-alive %s%s%s",
               duration_phrase(config->pool.keep_alive_ms * SIM_MS).text,
               config->pool.core_timeout ? ", core threads time out" : "",
               config->pool.prestart ? ", prestarted" : "");
    if (sim_max_wait(config) != SIM_NEVER)
        printf("\n         drops tasks that have waited over %s",
               duration_phrase(sim_max_wait(config)).text);
    if (config->timeout)
        printf("\n         clients leave after %s",
               duration_phrase(config->timeout).text);
    if (config->attempts > 1)
        printf("%stry up to %zu times, pausing %s%s",
               config->timeout ? " and " : "\n         clients ", config->attempts,
               duration_phrase(config->retry_delay).text,
               config->jitter ? " with jitter" : "");
    printf("\n");
}

enum {
    MOST_LINES = 20
};

/* One run's column. A line is printed if either run has `shown` set for it. */
struct column {
    struct line {
        const char *label;
        struct phrase cell;
        bool shown;
    } lines[MOST_LINES];
    size_t count;
};

static void add(struct column *column, const char *label, struct phrase cell,
                bool shown)
{
    column->lines[column->count++] = (struct line){label, cell, shown};
}

static struct phrase count_cell(uint64_t count)
{
    struct phrase cell;

    snprintf(cell.text, sizeof cell.text, "%" PRIu64, count);
    return cell;
}

static struct phrase share_cell(uint64_t count, uint64_t whole)
{
    struct phrase cell;

    snprintf(cell.text, sizeof cell.text, "%" PRIu64 " (%.1f%%)", count,
             whole ? 100 * (double)count / (double)whole : 0);
    return cell;
}

static struct column make_column(const struct sim_config *config,
                                 const struct sim_result *result)
{
    struct column column = {0};
    struct sim_counts total = result->total;
    bool retries = config->attempts > 1;

    add(&column, "clients", count_cell(result->clients), retries);
    add(&column, "  served in the end", share_cell(total.in_time, result->clients),
        retries);
    add(&column, "tasks arrived", count_cell(total.arrived), true);
    add(&column, "  answered in time", share_cell(total.in_time, total.arrived), true);
    add(&column, "  answered late", share_cell(total.late, total.arrived), true);
    add(&column, "  refused", share_cell(total.rejected, total.arrived), true);
    add(&column, "  dropped as expired", share_cell(total.dropped, total.arrived),
        sim_max_wait(config) != SIM_NEVER);
    add(&column, "ran on their callers",
        share_cell(result->ran_on_caller, total.arrived),
        config->pool.policy == EXECUTOR_CALLER_RUNS);
    add(&column, "wait in the queue, mean", duration_phrase(result->wait_mean), true);
    add(&column, "  50th percentile", duration_phrase(result->wait_p50), true);
    add(&column, "  95th percentile", duration_phrase(result->wait_p95), true);
    add(&column, "  99th percentile", duration_phrase(result->wait_p99), true);
    add(&column, "  longest", duration_phrase(result->wait_max), true);
    add(&column, "peak threads", count_cell(total.peak_threads), true);
    add(&column, "peak queue", count_cell(total.peak_queue), true);
    add(&column, "time to recover",
        result->recovery == SIM_NEVER ? (struct phrase){"not recovered"}
                                      : duration_phrase(result->recovery),
        sim_has_trouble(config));
    add(&column, "busy after the load stops", duration_phrase(result->busy_after),
        config->rate > 0);
    return column;
}

void simulate_print_text(const struct comparison *comparison)
{
    struct column columns[2] = {0};
    bool two = comparison->count == 2;
    bool in_full = two && !same_thread_lifetimes(&comparison->configs[0].pool,
                                                 &comparison->configs[1].pool);

    describe_load(&comparison->configs[0]);
    for (size_t i = 0; i < comparison->count; i++) {
        describe_pool(&comparison->configs[i], (char)(two ? run_letter(i) : ' '),
                      in_full);
        columns[i] = make_column(&comparison->configs[i], &comparison->results[i]);
    }
    if (comparison->names_tomcat)
        puts("Note     Tomcat itself stops accepting at maxConnections (8192), and "
             "keeps spare\n"
             "         threads under a steady load. This model does neither.");
    printf("\n");
    if (two)
        printf("%-*s %-*s B\n", LABEL_WIDTH, "", CELL_WIDTH, "A");
    for (size_t i = 0; i < columns[0].count; i++) {
        const struct line *a = &columns[0].lines[i];
        const struct line *b = &columns[1].lines[i];

        if (a->shown || b->shown)
            printf("%-*s %-*s%s%s\n", LABEL_WIDTH, a->label, two ? CELL_WIDTH : 0,
                   a->cell.text, two ? " " : "", b->cell.text);
    }
}
