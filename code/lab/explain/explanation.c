#include "explanation.h"
#include "cli/settings.h"
#include "lab/wrap.h"
#include "sim/stall.h"

#include <stdio.h>

#define point(...) paragraph("  - ", __VA_ARGS__)

static const struct {
    const char *title, *unknown;
} originals[] = {
    [PLAIN] = {"A pool with no preset", NULL},
    [SPRING_BOOT] =
        {"Spring Boot 4.2's executor",
         "Whether you declare an Executor bean. If so, Boot does not create "
         "this pool, unless spring.task.execution.mode is force."},
    [SPRING] = {"A Spring 7.1 ThreadPoolTaskExecutor",
                "Whether Boot built this bean. If so, add --preset spring-boot."},
    [SPRING_SIMPLE] = {"A Spring 7.1 SimpleAsyncTaskExecutor", NULL},
    [JDK_FIXED] = {"An OpenJDK 25 ThreadPoolExecutor",
                   "The constructor's other arguments. Those of newFixedThreadPool(8) "
                   "stand in for any that you did not give."},
    [JDK_CACHED] = {"OpenJDK 25's newCachedThreadPool()", NULL},
    [TOMCAT] = {"A Tomcat 12 connector's own pool",
                "Whether the connector names an <Executor>. If so, it ignores its own "
                "thread settings: use --preset tomcat-executor."},
    [TOMCAT_EXECUTOR] =
        {"A Tomcat 12 <Executor>",
         "Which connectors use it. One that does not name it has a pool "
         "of its own."},
};

/* The name to use in advice: the user's own, if they gave one. */
static const char *name_of(const struct reading *reading, enum meaning meaning)
{
    const struct word *word = reading->source[meaning];
    const char *name = spelling_for(meaning, reading->original);

    if (word && !word->is_option)
        return word->key;
    return name ? name : spelling_for(meaning, SPRING_BOOT);
}

static struct phrase ms_phrase(int64_t ms)
{
    struct phrase phrase;

    snprintf(phrase.text, sizeof phrase.text, ms % 1000 ? "%lld ms" : "%lld s",
             (long long)(ms % 1000 ? ms : ms / 1000));
    return phrase;
}

static void print_limit(const struct reading *reading, enum meaning meaning,
                        const char *label, const char *value)
{
    const struct word *word = reading->source[meaning];

    printf("  %-13s %-13s ", label, value);
    if (meaning == SETS_CORE && reading->core_lowered)
        puts("lowered to the maximum, as a connector does");
    else if (word)
        printf("from %s\n", word_quote(word).text);
    else
        puts(reading->original == PLAIN ? "assumed" : "the default");
}

static void print_limits(const struct reading *reading)
{
    const struct executor_config *config = &reading->config;

    puts("\nLimits");
    if (reading->virtual_threads)
        print_limit(reading, SETS_VIRTUAL, "threads", "virtual");
    if (has_no_pool(reading)) {
        print_limit(reading, reading->source[SETS_MAX] ? SETS_MAX : SETS_LIMIT,
                    "tasks at once", limit_phrase(config->max_threads).text);
    } else {
        print_limit(reading, SETS_CORE, "core",
                    limit_phrase(config->core_threads).text);
        print_limit(reading, SETS_MAX, "max", limit_phrase(config->max_threads).text);
        print_limit(reading, SETS_QUEUE, "queue",
                    limit_phrase(config->queue_capacity).text);
        print_limit(reading, SETS_GROWTH, "growth", growth_names[config->growth]);
        print_limit(reading, SETS_REJECT, "when full", policy_names[config->policy]);
        print_limit(reading, SETS_KEEP_ALIVE, "keep-alive",
                    ms_phrase(config->keep_alive_ms).text);
        print_limit(reading, SETS_CORE_TIMEOUT, "core time-out",
                    config->core_timeout ? "yes" : "no");
    }
    if (is_tomcat(reading))
        print_limit(reading, SETS_CONNECTIONS, "connections",
                    limit_phrase(reading->connections).text);
    if (reading->source[SETS_AWAIT_PERIOD])
        print_limit(reading, SETS_AWAIT_PERIOD, "shutdown wait",
                    ms_phrase(reading->await_ms).text);
}

static const char *refusal(const struct reading *reading)
{
    static const char *const by_policy[] = {
        "the submitter gets an error",
        "the submitter runs the task itself",
        "the task is dropped without a word",
        "the oldest queued task is dropped to make room",
    };

    if (reading->config.policy != EXECUTOR_ABORT)
        return by_policy[reading->config.policy];
    if (is_tomcat(reading))
        return "Tomcat closes the connection, with no HTTP reply";
    if (reading->original == JDK_FIXED || reading->original == JDK_CACHED)
        return "the submitter gets a RejectedExecutionException";
    return reading->original == PLAIN ? by_policy[EXECUTOR_ABORT]
                                      : "the submitter gets a TaskRejectedException";
}

static void print_stretch(const struct reading *reading, struct stretch stretch)
{
    size_t tasks = stretch.last - stretch.first + 1;

    if (stretch.verdict == VERDICT_REFUSE && reading->source[SETS_LIMIT] &&
        !reading->reject_at_limit)
        point("It blocks the submitter from task %zu, until another ends.",
              stretch.first);
    else if (stretch.verdict == VERDICT_REFUSE)
        point("It refuses from task %zu: %s.", stretch.first, refusal(reading));
    else if (stretch.verdict == VERDICT_QUEUE && stretch.endless)
        point("It starts to queue at task %zu, and the queue never fills.",
              stretch.first);
    else if (stretch.verdict == VERDICT_QUEUE)
        point("It starts to queue at task %zu, and the queue is full after task %zu.",
              stretch.first, stretch.last);
    else if (stretch.endless)
        point("It starts a thread for every task from task %zu, with no limit.",
              stretch.first);
    else if (stretch.past_core && (stretch.first > 1 || tasks > 1) &&
             !has_no_pool(reading))
        point("It grows past core at task %zu, and has %zu threads at task %zu.",
              stretch.first, stretch.threads, stretch.last);
    else
        point("It runs %zu task%s straight away, on %zu %s thread%s.", tasks,
              plural(tasks), tasks,
              stretch.verdict == VERDICT_IDLE_THREAD ? "prestarted" : "new",
              plural(tasks));
}

static void print_stall(const struct reading *reading, const struct stall *stall)
{
    struct stretch end = stall->stretches[stall->count - 1];

    puts("\nIf tasks keep coming and none finishes");
    for (size_t i = 0; i < stall->count; i++)
        print_stretch(reading, stall->stretches[i]);
    if (reading->config.queue_capacity == 0)
        point("It has no queue: a task is handed straight to a thread.");
    if (end.verdict != VERDICT_REFUSE)
        point("It never refuses a task for load.");
    if (is_tomcat(reading) && reading->connections < EXECUTOR_UNBOUNDED &&
        (end.verdict != VERDICT_REFUSE || reading->connections < end.first))
        point("Tomcat stops accepting at %zu connections, so with one request on each, "
              "that is the most tasks the pool will be given.",
              reading->connections);
}

/* Whether the queue takes everything while the pool is still below its maximum. */
static bool is_stuck(const struct reading *reading, struct stretch end)
{
    return end.verdict == VERDICT_QUEUE && end.threads < reading->config.max_threads;
}

static void heading_once(bool *printed, const char *heading)
{
    if (!*printed)
        printf("\n%s\n", heading);
    *printed = true;
}

static void print_no_effect(const struct reading *reading, const struct words *words,
                            struct stretch end)
{
    const char *heading = "Settings that do nothing here";
    bool printed = false;

    if (is_stuck(reading, end)) {
        heading_once(&printed, heading);
        point("%s: the maximum is never reached. The pool grows only when its queue is "
              "full, so it stays at %zu thread%s.",
              name_of(reading, SETS_MAX), end.threads, plural(end.threads));
    }
    for (size_t i = 0; i < words->count; i++) {
        const struct word *word = &words->list[i];
        const char *why = reading->no_effect[i];

        if (word == reading->source[SETS_REJECT] && end.verdict != VERDICT_REFUSE)
            why = "The pool is never full, so the policy applies only after shutdown.";
        if (word == reading->source[SETS_KEEP_ALIVE] && !reading->config.core_timeout &&
            end.threads <= reading->config.core_threads)
            why =
                "There is never a thread above core, and core threads do not time out.";
        if (word == reading->source[SETS_ACCEPT_COUNT])
            why = "It is not the task queue. It limits the connections that the "
                  "operating "
                  "system holds before Tomcat accepts them.";
        if (word == reading->source[SETS_AWAIT] && reading->await && !reading->await_ms)
            why = "Without a period, shutdown does not wait at all.";
        if (why) {
            heading_once(&printed, heading);
            point("%s: %s", word_quote(word).text, why);
        }
    }
}

static void advise_on_threads(const struct reading *reading, struct stretch end)
{
    const struct executor_config *config = &reading->config;
    const char *core = name_of(reading, SETS_CORE), *max = name_of(reading, SETS_MAX);
    bool queues_first =
        config->growth == EXECUTOR_QUEUE_FIRST && config->queue_capacity;

    if (has_no_pool(reading) && is_tomcat(reading))
        point(
            "Only %s limits the requests at once. Set it, or put a semaphore round the "
            "calls that your database must bear.",
            name_of(reading, SETS_CONNECTIONS));
    else if (has_no_pool(reading) && end.verdict != VERDICT_REFUSE)
        point("Set %s to limit the tasks that run at once.",
              reading->virtual_threads
                  ? "spring.task.execution.simple.concurrency-limit"
                  : name_of(reading, SETS_LIMIT));
    else if (config->max_threads == EXECUTOR_UNBOUNDED && is_stuck(reading, end))
        point("Set both %s and %s to the most calls at once that the work can bear. An "
              "unbounded maximum allows endless threads as soon as the queue has a "
              "limit.",
              core, max);
    else if (config->max_threads == EXECUTOR_UNBOUNDED)
        point("Set %s to the most calls at once that the work can bear. Otherwise a "
              "stall uses up the machine's threads.",
              max);
    else if (queues_first && config->core_threads < config->max_threads)
        point("To run %zu tasks before any waits, set %s=%zu.%s", config->max_threads,
              core, config->max_threads,
              end.verdict == VERDICT_REFUSE
                  ? " As it is, the tasks that start extra threads overtake the queue."
                  : "");
    else
        point("Check that whatever the tasks call can bear %zu at once.",
              config->max_threads);
}

static void print_advice(const struct reading *reading, struct stretch end)
{
    const char *queue = name_of(reading, SETS_QUEUE);

    puts("\nWhat to set");
    advise_on_threads(reading, end);
    if (reading->original == TOMCAT && !reading->source[SETS_QUEUE])
        queue = "maxQueueSize (in Boot, server.tomcat.threads.max-queue-capacity)";
    if (end.verdict == VERDICT_QUEUE)
        point(
            "Bound the queue with %s: threads x the longest acceptable wait / the time "
            "of one task.%s",
            queue,
            is_tomcat(reading) ? " A request beyond it gets a closed socket, not a 503."
                               : "");
    if (reading->config.policy == EXECUTOR_CALLER_RUNS && end.verdict == VERDICT_REFUSE)
        point("Check who submits. Under caller-runs, a request thread or an event loop "
              "serves nobody else until the task ends, and after shutdown the task is "
              "dropped without a word.");
    if (reading->await && !reading->await_ms)
        point("Set %s to the longest that shutdown may wait.",
              name_of(reading, SETS_AWAIT_PERIOD));
}

void print_explanation(const struct reading *reading, const struct words *words)
{
    struct stall stall = stall_of(&reading->config);
    struct stretch end = stall.stretches[stall.count - 1];
    const char *title = originals[reading->original].title;

    if (reading->original == PLAIN)
        paragraph("", "%s. What you did not set is assumed to be as in preset %s.",
                  title, preset_of(PLAIN));
    else
        paragraph("", "%s: preset %s%s.", title, preset_of(reading->original),
                  reading->guessed ? ", inferred from the spelling" : "");
    print_limits(reading);
    for (size_t i = 0; i < words->count; i++)
        if (reading->unrelated[i])
            printf("  (%s is not a limit)\n", word_quote(&words->list[i]).text);
    print_stall(reading, &stall);
    print_no_effect(reading, words, end);
    print_advice(reading, end);

    puts("\nWhat this cannot know");
    point("Your load, and so whether these limits suit it. Try poollab simulate.");
    point("Whether code or another file changes these settings.");
    if (originals[reading->original].unknown)
        point("%s", originals[reading->original].unknown);
}
