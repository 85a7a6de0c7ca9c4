/* The event loop. The clock jumps from one event to the next, so an hour with few
 * arrivals costs no more than a second with as many. */
#include "cli/settings.h"
#include "must.h"
#include "stats.h"
#include "store.h"

#include <stdlib.h>

enum {
    EVENTS_PER_PROGRESS = 1 << 20,
    OWN_CALLER = 0, /* in place of a thread, for a task that runs on its caller */
};

struct sim {
    const struct sim_config *config;
    int64_t now;
    struct model pool; /* its task numbers are the roster's */
    struct arrivals arrivals;
    struct roster roster;
    struct agenda endings, retries; /* of clients, by number */
    struct stats stats;
    size_t abandoned; /* tasks at the head of the queue whose clients have left */
    size_t troubled_retries; /* clients who met the trouble and are waiting to retry */
    int64_t recovers_from;   /* the trouble's end, or SIM_NEVER once recovered */
};

static struct client *client_of(const struct sim *sim, size_t task)
{
    return &sim->roster.seats[task].client;
}

static int64_t deadline_of(const struct sim *sim, const struct client *client)
{
    return sim->config->timeout ? client->sent + sim->config->timeout : SIM_NEVER;
}

/* The client learns at this time that its attempt has failed, and may plan another. */
static void fail(struct sim *sim, struct client client, int64_t time)
{
    if (client.left || time == SIM_NEVER || client.attempt >= sim->config->attempts)
        return;
    client = load_retry(sim->config, client, time);
    sim->troubled_retries += client.met_trouble;
    agenda_add(&sim->retries, client.sent, roster_add(&sim->roster, client));
}

/* The task will never run. A client who is not told waits for its time-out. */
static void lose(struct sim *sim, size_t task, bool client_is_told)
{
    struct client client = *client_of(sim, task);

    roster_remove(&sim->roster, task);
    fail(sim, client, client_is_told ? sim->now : deadline_of(sim, &client));
}

static void start(struct sim *sim, size_t task, size_t thread)
{
    struct client *client = client_of(sim, task);
    int64_t end = load_end_time(sim->config, sim->now, client->length);

    stats_note_wait(&sim->stats, sim->now - client->sent);
    client->thread = (uint32_t)thread;
    agenda_add(&sim->endings, end, task);
    if (end > deadline_of(sim, client))
        fail(sim, *client, deadline_of(sim, client));
}

static void submit(struct sim *sim, size_t task)
{
    pool_make_room(&sim->pool);

    struct model_decision decision = model_submit(&sim->pool, task);
    sim->stats.row->arrived++;
    if (decision.thread) {
        start(sim, task, decision.thread);
    } else if (decision.result == MODEL_RAN_ON_CALLER) {
        sim->stats.result.ran_on_caller++;
        start(sim, task, OWN_CALLER);
    } else if (decision.result != MODEL_QUEUED) {
        size_t lost = decision.displaced ? decision.displaced : task;

        sim->abandoned -= client_of(sim, lost)->left;
        sim->stats.row->rejected++;
        lose(sim, lost, decision.result == MODEL_REJECTED);
    }
    stats_note_load(&sim->stats, sim->pool.load);
}

/* The thread has finished a task. It goes on to the first that is worth running. */
static void take_next(struct sim *sim, size_t thread)
{
    int64_t drop_after = sim->config->drop_after;

    for (size_t task; (task = model_finish(&sim->pool, thread, sim->now)) != 0;) {
        const struct client *client = client_of(sim, task);

        sim->abandoned -= client->left;
        if (!drop_after || sim->now - client->sent <= drop_after) {
            start(sim, task, thread);
            return;
        }
        sim->stats.row->dropped++;
        lose(sim, task, true);
    }
}

static void end_task(struct sim *sim)
{
    size_t task = agenda_take(&sim->endings);
    struct client client = *client_of(sim, task);

    if (sim->now <= deadline_of(sim, &client))
        sim->stats.row->in_time++;
    else
        sim->stats.row->late++;
    if (sim->now > sim->config->duration)
        sim->stats.result.busy_after = sim->now - sim->config->duration;
    roster_remove(&sim->roster, task);
    if (client.thread != OWN_CALLER)
        take_next(sim, client.thread);
}

/* All clients are equally patient, so they leave the queue in the order they came. */
static struct client *next_to_leave(const struct sim *sim)
{
    if (!sim->config->timeout || sim->abandoned == rules_queued(sim->pool.load))
        return NULL;
    return client_of(sim, model_queued_task(&sim->pool, sim->abandoned));
}

static void leave(struct sim *sim, struct client *client)
{
    struct client before = *client;

    client->left = true;
    sim->abandoned++;
    fail(sim, before, sim->now);
}

static void retry(struct sim *sim)
{
    size_t task = agenda_take(&sim->retries);

    sim->troubled_retries -= client_of(sim, task)->met_trouble;
    submit(sim, task);
}

static int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* The pool stays as it is from now until `next`. Has it recovered in that time? */
static void watch_recovery(struct sim *sim, int64_t next)
{
    if (next <= sim->recovers_from || next == sim->now || sim->troubled_retries > 0)
        return;

    enum verdict verdict = rules_admit(sim->pool.limits, sim->pool.load);
    int64_t time = sim->now > sim->recovers_from ? sim->now : sim->recovers_from;
    if (verdict == VERDICT_QUEUE || verdict == VERDICT_REFUSE)
        return;
    if (time <= sim->config->duration || sim->config->rate == 0)
        sim->stats.result.recovery = time - sim->recovers_from;
    sim->recovers_from = SIM_NEVER;
}

/* Of events at the same moment, those that free a place come first. Returns false when
 * nothing is left to happen but for idle threads to time out. */
static bool take_event(struct sim *sim)
{
    struct client *leaver = next_to_leave(sim);
    int64_t ending = agenda_next_time(&sim->endings);
    int64_t leaving = leaver ? deadline_of(sim, leaver) : SIM_NEVER;
    int64_t expiry = model_next_expiry(&sim->pool);
    int64_t retrying = agenda_next_time(&sim->retries);
    int64_t next = earlier(earlier(ending, leaving),
                           earlier(retrying, arrivals_next_time(&sim->arrivals)));

    if (next != SIM_NEVER || expiry < sim->config->duration)
        next = earlier(next, expiry);
    watch_recovery(sim, next);
    if (next == SIM_NEVER)
        return false;
    if (next > SIM_HORIZON)
        die(EXIT_BAD_INPUT, "simulate: the run passed 100 years; lower --task-time");
    stats_advance(&sim->stats, next, sim->pool.load);
    sim->now = next;

    if (next == ending) {
        end_task(sim);
    } else if (leaver && next == leaving) {
        leave(sim, leaver);
    } else if (next == expiry) {
        model_expire(&sim->pool, next);
    } else if (next == retrying) {
        retry(sim);
    } else {
        sim->stats.result.clients++;
        submit(sim, roster_add(&sim->roster, arrivals_take(&sim->arrivals)));
    }
    return true;
}

struct sim_result sim_run(const struct sim_config *config)
{
    if (sim_problem(config))
        die(EXIT_BAD_INPUT, "simulate: %s", sim_problem(config));

    struct sim sim = {
        .config = config,
        .pool = pool_create(&config->pool),
        .arrivals = arrivals_begin(config),
        .recovers_from = sim_has_trouble(config) ? load_trouble_end(config) : SIM_NEVER,
    };
    stats_begin(&sim.stats, config);
    stats_note_load(&sim.stats, sim.pool.load);
    sim.stats.result.recovery = sim_has_trouble(config) ? SIM_NEVER : 0;

    for (uint64_t events = 1; take_event(&sim); events++)
        if (events % EVENTS_PER_PROGRESS == 0 && config->progress)
            config->progress((double)earlier(sim.now, config->duration) /
                             (double)config->duration);
    stats_advance(&sim.stats, config->duration - 1, sim.pool.load);

    pool_free(&sim.pool);
    free(sim.roster.seats);
    free(sim.endings.events);
    free(sim.retries.events);
    return stats_end(&sim.stats);
}

struct sim_config sim_defaults(void)
{
    return (struct sim_config){
        .pool = jdk_pool(8, 8, EXECUTOR_UNBOUNDED),
        .rate = 50,
        .duration = 60 * SIM_SECOND,
        .task_time = 100 * SIM_MS,
        .task_dist = SIM_FIXED,
        .seed = 1,
        .attempts = 1,
        .retry_delay = SIM_SECOND,
        .trouble_at = 10 * SIM_SECOND,
    };
}
