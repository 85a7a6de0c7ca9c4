#include "metrics.h"
#include "lab/explain/strutil.h"
#include "observed.h"

#include <stdlib.h>

enum {
    MOST_LABELS = 200
};

enum gauge {
    ACTIVE,
    SIZE,
    CORE,
    MAX,
    WAITING,
    REMAINING,
    GAUGE_COUNT,
};

static const struct {
    const char *name, *kind;
    enum gauge gauge;
} gauges[] = {
    {"executor_active_threads", "executor", ACTIVE},
    {"executor_pool_size_threads", "executor", SIZE},
    {"executor_pool_core_threads", "executor", CORE},
    {"executor_pool_max_threads", "executor", MAX},
    {"executor_queued_tasks", "executor", WAITING},
    {"executor_queue_remaining_tasks", "executor", REMAINING},
    {"hikaricp_connections_active", "connections", ACTIVE},
    {"hikaricp_connections_max", "connections", MAX},
    {"hikaricp_connections_pending", "connections", WAITING},
    {"tomcat_threads_busy_threads", "tomcat", ACTIVE},
    {"tomcat_threads_config_max_threads", "tomcat", MAX},
};

/* One set of labels, so that two instances of a service stay apart. */
struct series {
    struct series *next;
    const char *kind, *name;
    long values[GAUGE_COUNT];
    struct place places[GAUGE_COUNT], first;
};

struct metrics {
    struct map by_labels, by_name;
    struct series *all, **end;
};

struct metrics *metrics_create(void)
{
    struct metrics *metrics = arena_allocate(&per_file, sizeof *metrics);

    metrics->by_labels.arena = metrics->by_name.arena = &per_file;
    metrics->end = &metrics->all;
    return metrics;
}

struct labels {
    const char *pairs[MOST_LABELS]; /* each is a="b" */
    size_t count;
};

/* Returns what follows {a="b",...}, and picks out the label that names the pool. */
static const char *read_labels(const char *at, struct labels *labels,
                               const char *wanted, const char **name)
{
    for (at++; *(at += strspn(at, ", ")) != '}'; at++) {
        size_t length = strspn(at, LETTERS DIGITS "_");
        bool is_wanted = length == strlen(wanted) && starts_with(at, wanted);

        if (!starts_with(at + length, "=\"") || labels->count == MOST_LABELS)
            return NULL;

        const char *pair = at, *value = at += length + 2;
        for (; *at != '"'; at += 1 + (*at == '\\' && at[1]))
            if (!*at)
                return NULL;
        labels->pairs[labels->count++] =
            arena_copy(&per_file, pair, (size_t)(at + 1 - pair));
        if (is_wanted)
            *name = arena_copy(&per_file, value, (size_t)(at - value));
    }
    return at + 1;
}

static int compare_pairs(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The same labels in any order are one series. */
static const char *series_key(const char *kind, struct labels *labels)
{
    size_t size = 2;

    qsort(labels->pairs, labels->count, sizeof *labels->pairs, compare_pairs);
    for (size_t i = 0; i < labels->count; i++)
        size += strlen(labels->pairs[i]);

    char *key = arena_allocate(&per_file, size), *end = key;
    *end++ = *kind;
    for (size_t i = 0; i < labels->count; i++)
        end = stpcpy(end, labels->pairs[i]);
    return key;
}

static struct series *series_for(struct evidence *evidence, const char *kind,
                                 const char *name, struct labels *labels)
{
    struct metrics *metrics = evidence->metrics;
    const char *key = series_key(kind, labels);
    struct series *series = map_get(&metrics->by_labels, key);
    if (series)
        return series;
    series = *metrics->end = arena_allocate(&per_file, sizeof *series);
    *series = (struct series){.kind = kind, .name = name, .first = evidence->place};
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        series->values[i] = UNKNOWN;
    if (map_put(&metrics->by_name, formatted("%c%s", *kind, name), series))
        series->name = formatted("%s (line %zu)", name, evidence->place.line);
    metrics->end = &series->next;
    map_put(&metrics->by_labels, key, series);
    return series;
}

void metrics_read_line(struct evidence *evidence, const char *line)
{
    line += strspn(line, " \t");
    if (!strchr("eht", *line))
        return;
    for (size_t i = 0; i < sizeof gauges / sizeof *gauges; i++) {
        if (!starts_with(line, gauges[i].name))
            continue;

        const char *kind = gauges[i].kind, *name = "(unnamed)";
        const char *rest = line + strlen(gauges[i].name);
        struct labels labels = {0};
        if (*rest == '{')
            rest = read_labels(rest, &labels,
                               equals(kind, "connections") ? "pool" : "name", &name);
        if (!rest || !*rest || !strchr(" \t", *rest))
            continue;

        char *end;
        double value = strtod(rest, &end);
        if (end == rest || !(value >= 0))
            return;

        struct series *series = series_for(evidence, kind, name, &labels);
        if (series->places[gauges[i].gauge].file)
            assume(evidence->report,
                   "Of several scrapes in one file, the last is the one that matters.");
        series->values[gauges[i].gauge] = value < UNBOUNDED ? (long)value : UNBOUNDED;
        series->places[gauges[i].gauge] = evidence->place;
    }
}

static void report_executor(struct evidence *evidence, const struct series *series,
                            struct pool *pool)
{
    const long *now = series->values;
    long long capacity = (long long)now[WAITING] + now[REMAINING];
    struct place place = series->places[WAITING];

    /* A scheduler's queue holds the tasks that are not yet due. */
    if (pool->type == SCHEDULER || strstr(series->name, "chedul")) {
        pool->kind = "scheduler";
        return;
    }
    if (now[WAITING] != UNKNOWN && now[REMAINING] != UNKNOWN &&
        (pool->queue.value == UNKNOWN ||
         llabs(capacity - pool->queue.value) > pool->queue.value / 10))
        observed_limit(evidence, pool, &pool->queue,
                       capacity > UNBOUNDED / 2 ? UNBOUNDED : (long)capacity, place);

    long core = pool->core.value == 0 ? 1 : pool->core.value, max = pool->max.value;
    if (max > 0 && now[ACTIVE] >= max && (now[WAITING] > 0 || now[REMAINING] == 0))
        finding_add(
            evidence->report, POOL_FULL, pool, place.file ? place : series->first,
            formatted("All %ld threads are busy, and %s tasks wait%s.", max,
                      limit_text(now[WAITING]),
                      now[REMAINING] == 0 ? ". There is no room for another" : ""),
            "Take a thread dump to see what the workers wait for.");
    else if (core > 0 && max > core && now[WAITING] > 0 && now[ACTIVE] == core &&
             now[SIZE] <= core)
        finding_add(evidence->report, STUCK_AT_CORE, pool, place,
                    formatted("%ld tasks wait while the pool stays at its core size of "
                              "%ld. It grows only when its queue is full.",
                              now[WAITING], core),
                    formatted("Raise %s%s, and bound the queue.", pool->core.key,
                              where_set(&pool->core)));
}

void metrics_finish(struct evidence *evidence)
{
    for (const struct series *series = evidence->metrics->all; series;
         series = series->next) {
        const long *now = series->values;
        bool is_tomcat = equals(series->kind, "tomcat");
        struct pool *pool =
            observed_pool(evidence, series->kind,
                          is_tomcat ? formatted("%s-exec", series->name) : series->name,
                          series->first);

        observed_limit(evidence, pool, &pool->core, now[CORE], series->places[CORE]);
        observed_limit(evidence, pool, &pool->max, now[MAX], series->places[MAX]);
        if (now[ACTIVE] != UNKNOWN)
            observed_state(pool, formatted("%ld busy", now[ACTIVE]));
        if (now[WAITING] != UNKNOWN)
            observed_state(pool, formatted("%ld waiting", now[WAITING]));
        if (equals(series->kind, "executor"))
            report_executor(evidence, series, pool);
        else if (is_tomcat && now[MAX] > 0 && now[ACTIVE] >= now[MAX])
            finding_add(
                evidence->report, POOL_FULL, pool, series->places[ACTIVE],
                formatted("All %ld threads are busy, so new requests wait.", now[MAX]),
                "Take a thread dump to see what the workers wait for.");
        else if (now[WAITING] > 0)
            finding_add(evidence->report, WAITING_FOR_CONNECTION, pool,
                        series->places[WAITING],
                        formatted("Threads waiting for a database connection: %ld. The "
                                  "pool's maximum is %s%s.",
                                  now[WAITING], limit_text(pool->max.value),
                                  where_set(&pool->max)),
                        CONNECTION_ADVICE);
    }
}
