/* poollab size: reads a service's load, and prints the pool for it. */
#include "lab/commands.h"
#include "lab/workload.h"
#include "must.h"
#include "report.h"

#include <stdlib.h>

static const char usage[] =
    "poollab size --rate N --timeout TIME --p50 TIME --p99 TIME [OPTION...]\n\n"
    "Chooses the threads, the queue and the longest wait for one instance of a\n"
    "service, so that under 1% of its tasks are refused or late at the peak. If no\n"
    "pool can do that, it says what has to change and exits with 1. A TIME needs its\n"
    "unit: 250ms, 5s, 2m, 1h. Chapter 13 has the method, and appendix C the details.";

static const char examples[] =
    "  A service with ten database connections:\n"
    "    poollab size --rate 300 --p50 40ms --p99 900ms --timeout 2s \\\n"
    "      --connections 10 --hold 20ms\n"
    "  Downloads that take minutes, and must start at once:\n"
    "    poollab size --rate 0.5 --task-time 5m --task-dist exponential \\\n"
    "      --timeout 1h --max-wait 1s\n";

static struct sim_config read_service(int argc, char **argv, bool *json)
{
    struct sim_config service = sim_defaults(executor_defaults());
    struct workload_options workload = no_workload_options();
    double rate = NOT_GIVEN, timeout = NOT_GIVEN, max_wait = NOT_GIVEN;
    const struct own_option own[] = {
        {"rate", "tasks a second at the peak", .number = &rate},
        {"timeout", "how long a client waits for its answer", .seconds = &timeout},
        LENGTH_OPTIONS(workload),
        CONNECTION_OPTIONS(workload),
        {"max-wait", "allow no longer a wait than this, whatever the time-out",
         .seconds = &max_wait},
        {"json", "print the answer as JSON", .flag = json},
        {0},
    };

    options_parse(
        argc, argv,
        (struct command_line){.usage = usage, .examples = examples, .own = own});
    require(rate != NOT_GIVEN, "size: needs --rate N, the tasks a second at the peak");
    require(workload.task_time != NOT_GIVEN || workload.p50 != NOT_GIVEN ||
                workload.p99 != NOT_GIVEN,
            "size: needs --p50 TIME --p99 TIME, or --task-time TIME");
    workload_apply(&workload, &service);
    service.rate = rate;
    service.timeout = positive_time_or("timeout", timeout, 0);
    if (max_wait != NOT_GIVEN)
        service.pool.max_wait_ms = time_or(max_wait, 0) / SIM_MS;
    return service;
}

int size_command(int argc, char **argv)
{
    bool json = false;
    struct sim_config service = read_service(argc, argv, &json);
    struct sizing sizing = sizing_of(&service);

    if (sizing.problem)
        die(EXIT_BAD_INPUT, "size: %s", sizing.problem);
    if (json)
        size_print_json(&service, &sizing);
    else
        size_print_text(&service, &sizing);
    return sizing.obstacles ? EXIT_FAILURE : EXIT_SUCCESS;
}
