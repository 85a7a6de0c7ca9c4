/* The reports for programs: JSON for the totals, CSV for the timeline. */
#include "simulate.h"

#include <inttypes.h>
#include <stdio.h>

/* Exact to the nanosecond, with no needless zeros. */
static void print_seconds(int64_t time)
{
    int64_t fraction = time % SIM_SECOND;
    int digits = 9;

    printf("%" PRId64, time / SIM_SECOND);
    if (fraction == 0)
        return;
    for (; fraction % 10 == 0; fraction /= 10)
        digits--;
    printf(".%0*" PRId64, digits, fraction);
}

static void print_members(const struct sim_config *config,
                          const struct sim_result *result, const char *indent)
{
    struct sim_counts total = result->total;
    const struct {
        const char *name;
        uint64_t value;
    } counts[] = {
        {"clients", result->clients},
        {"arrived", total.arrived},
        {"completed", total.in_time + total.late},
        {"in_time", total.in_time},
        {"late", total.late},
        {"rejected", total.rejected},
        {"dropped", total.dropped},
        {"ran_on_caller", result->ran_on_caller},
        {"peak_threads", total.peak_threads},
        {"peak_queue", total.peak_queue},
    };
    const struct {
        const char *name;
        int64_t value;
    } times[] = {
        {"mean_wait", result->wait_mean},
        {"p50_wait", result->wait_p50},
        {"p95_wait", result->wait_p95},
        {"p99_wait", result->wait_p99},
        {"max_wait", result->wait_max},
        {"busy_after", result->busy_after},
        {"recovery", sim_has_trouble(config) ? result->recovery : SIM_NEVER},
    };

    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        printf("%s\n%s\"%s\": %" PRIu64, i ? "," : "{", indent, counts[i].name,
               counts[i].value);
    for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
        printf(",\n%s\"%s_seconds\": ", indent, times[i].name);
        if (times[i].value == SIM_NEVER)
            printf("null");
        else
            print_seconds(times[i].value);
    }
}

void simulate_print_json(const struct comparison *comparison)
{
    print_members(&comparison->configs[0], &comparison->results[0], "  ");
    if (comparison->count == 2) {
        printf(",\n  \"versus\": ");
        print_members(&comparison->configs[1], &comparison->results[1], "    ");
        printf("\n  }");
    }
    printf("\n}\n");
}

void simulate_print_csv(const struct comparison *comparison)
{
    puts("from_seconds,to_seconds,pool,arrived,in_time,late,rejected,dropped,"
         "peak_threads,peak_running,peak_queue");
    for (size_t run = 0; run < comparison->count; run++) {
        const struct sim_result *result = &comparison->results[run];

        for (size_t i = 0; i < result->rows; i++) {
            const struct sim_counts *row = &result->timeline[i];

            print_seconds((int64_t)i * result->step);
            printf(",");
            print_seconds((int64_t)(i + 1) * result->step);
            printf(",%c,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64,
                   run_letter(run), row->arrived, row->in_time, row->late,
                   row->rejected, row->dropped);
            printf(",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", row->peak_threads,
                   row->peak_running, row->peak_queue);
        }
    }
}
