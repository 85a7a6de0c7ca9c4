#include "load.h"
#include "distribution.h"

static int64_t steady_time(struct arrivals *arrivals)
{
    const struct sim_config *config = arrivals->config;

    if (config->script)
        return arrivals->steady_count < config->script_length
                   ? config->script[arrivals->steady_count].time
                   : SIM_NEVER;
    if (config->rate == 0)
        return SIM_NEVER;

    /* Exponential gaps are what make arrivals a Poisson process. */
    int64_t time = arrivals->next_steady +
                   sim_random_gap(&arrivals->stream, (double)SIM_SECOND / config->rate);
    return time < config->duration ? time : SIM_NEVER;
}

static int64_t burst_time(const struct arrivals *arrivals)
{
    const struct sim_config *config = arrivals->config;

    if (arrivals->burst_count == config->burst)
        return SIM_NEVER;

    double share = (double)arrivals->burst_count / (double)config->burst;
    return config->trouble_at + sim_round(share * (double)config->burst_over);
}

struct arrivals arrivals_begin(const struct sim_config *config)
{
    struct arrivals arrivals = {.config = config};
    uint64_t seed = config->seed;

    arrivals.stream = random_bits(&seed);
    arrivals.burst_stream = random_bits(&seed);
    arrivals.next_steady = steady_time(&arrivals);
    arrivals.next_burst = burst_time(&arrivals);
    return arrivals;
}

int64_t arrivals_next_time(const struct arrivals *arrivals)
{
    return arrivals->next_steady <= arrivals->next_burst ? arrivals->next_steady
                                                         : arrivals->next_burst;
}

struct client arrivals_take(struct arrivals *arrivals)
{
    const struct sim_config *config = arrivals->config;
    struct client client = {.sent = arrivals_next_time(arrivals), .attempt = 1};
    bool steady = client.sent == arrivals->next_steady;

    client.met_trouble = client.sent <= sim_trouble_end(config);
    client.stream = random_bits(steady ? &arrivals->stream : &arrivals->burst_stream);
    client.length = sim_random_length(&client.stream, config);
    if (steady) {
        if (config->script)
            client.length = config->script[arrivals->steady_count].length;
        arrivals->steady_count++;
        arrivals->next_steady = steady_time(arrivals);
    } else {
        arrivals->burst_count++;
        arrivals->next_burst = burst_time(arrivals);
    }
    return client;
}

struct client load_retry(const struct sim_config *config, struct client client,
                         int64_t failed)
{
    /* Drawn even without jitter, so that turning it on changes no task's length. */
    double spread = 2 * sim_random_fraction(&client.stream);

    client.sent =
        failed + (config->jitter ? sim_round(spread * (double)config->retry_delay)
                                 : config->retry_delay);
    client.attempt++;
    client.left = false;
    client.length = sim_random_length(&client.stream, config);
    return client;
}

int64_t load_end_time(const struct sim_config *config, int64_t start, int64_t length)
{
    int64_t from = start > config->trouble_at ? start : config->trouble_at;
    int64_t to = config->trouble_at + config->slow_for;

    if (from >= to || start + length <= config->trouble_at)
        return start + length;

    int64_t work_left = length - (from - start);
    if (config->slow_factor == 0)
        return to + work_left;

    int64_t spell_does = sim_round((double)(to - from) / config->slow_factor);
    if (work_left < spell_does)
        return from + sim_round((double)work_left * config->slow_factor);
    return to + work_left - spell_does;
}
