#include "boot.h"
#include "lab/explain/strutil.h"

#include <strings.h>

const char *const boot_keys[] = {
    (EXECUTION "pool.core-size"),
    (EXECUTION "pool.max-size"),
    (EXECUTION "pool.queue-capacity"),
    (EXECUTION "pool.keep-alive"),
    (EXECUTION "pool.allow-core-thread-timeout"),
    (EXECUTION "pool.shutdown.accept-tasks-after-context-close"),
    (EXECUTION "simple.concurrency-limit"),
    (EXECUTION "simple.reject-tasks-when-limit-reached"),
    (EXECUTION "simple.cancel-remaining-tasks-on-close"),
    (EXECUTION "shutdown.await-termination"),
    (EXECUTION "shutdown.await-termination-period"),
    (EXECUTION "thread-name-prefix"),
    (EXECUTION "propagate-context"),
    (EXECUTION "mode"),
    (SCHEDULING "pool.size"),
    (SCHEDULING "simple.concurrency-limit"),
    (SCHEDULING "shutdown.await-termination"),
    (SCHEDULING "shutdown.await-termination-period"),
    (SCHEDULING "thread-name-prefix"),
    (TOMCAT "threads.min-spare"),
    (TOMCAT "threads.max"),
    (TOMCAT "threads.max-queue-capacity"),
    (TOMCAT "max-connections"),
    (TOMCAT "accept-count"),
    (HIKARI "maximum-pool-size"),
    (HIKARI "minimum-idle"),
    (HIKARI "connection-timeout"),
    VIRTUAL_THREADS,
    NULL,
};

static struct value get(struct application *app, const char *key)
{
    return environment_get(app->environment, key);
}

static void ignored(struct application *app, const struct pool *pool,
                    struct place place, const char *key, const char *why,
                    const char *change)
{
    finding_add(app->report, SETTING_IGNORED, pool, place,
                formatted("%s has no effect: %s.", key, why), change);
}

/* Reports each of Boot's keys under the prefix that is set. */
static void ignore_all(struct application *app, const struct pool *pool,
                       const char *prefix, const char *why, const char *change)
{
    const char *keys = NULL;
    struct place first = {0};

    for (const char *const *key = boot_keys; *key; key++) {
        const struct property *property =
            starts_with(*key, prefix) ? environment_find(app->environment, *key) : NULL;

        if (property && !keys)
            first = property->place;
        if (property)
            keys = keys ? formatted("%s*", prefix) : *key;
    }
    if (keys)
        ignored(app, pool, first, keys, why, change);
}

/* Where a key under the prefix is first set. */
static struct place mention_of(struct application *app, const char *prefix)
{
    for (struct document *d = app->documents; d; d = d->next)
        for (struct property *p = d->properties; p; p = p->next)
            if (p->rank && starts_with(p->name, prefix))
                return p->place;
    return (struct place){0};
}

/* A settings file implies every pool. Typed words imply only those that they change. */
static struct pool *add_pool(struct application *app, enum pool_type type,
                             const char *name, const char *prefix)
{
    struct place place = mention_of(app, prefix);
    struct value virtual = get(app, VIRTUAL_THREADS);
    bool is_virtual = false;

    if (!place.file)
        place = app->boot;
    if (virtual.text && !parse_spring_flag(virtual.text, &is_virtual))
        is_virtual = true; /* so that the value is refused later */
    if (!place.file && (type == BOOT_EXECUTOR || type == TOMCAT_CONNECTOR) &&
        (is_virtual || virtual.unknown))
        place = virtual.place;
    return place.file ? pool_add(app->report, pool_create(type, name, place)) : NULL;
}

static void read_limit(struct application *app, const struct pool *pool,
                       struct limit *limit, const char *key, long if_negative)
{
    const struct property *property = environment_find(app->environment, key);
    const struct property *loser = property ? property->overridden : NULL;
    struct value value = get(app, key);

    limit->key = key;
    if (!limit_read(limit, value, if_negative))
        refuse(limit->place, "%s: expected a whole number %sup to 2147483647%s", key,
               if_negative == UNKNOWN ? "from 0 " : "",
               strchr(value.text, '#') ? "; here a comment needs its own line" : "");

    /* A profile is meant to override, so that is not worth a finding. */
    if (loser && !equals(loser->value, property->value) &&
        !property->document->input->text &&
        (!property->document->is_conditional || loser->document == property->document))
        ignored(app, pool, loser->place, key,
                formatted("%s overrides it", place_text(property->place)),
                "Keep one of the two.");
}

static bool read_flag(struct application *app, const char *key, bool fallback)
{
    struct value value = get(app, key);

    if (value.text && !parse_spring_flag(value.text, &fallback))
        refuse(value.place, "%s: expected true or false", key);
    return fallback;
}

static int64_t read_duration(struct application *app, const char *key, int64_t ms)
{
    struct value value = get(app, key);

    if (value.text && *value.text && !parse_spring_duration(value.text, &ms))
        refuse(value.place, "%s: expected a duration, such as 60s or PT1M", key);
    return ms;
}

static const char *read_text(struct application *app, const char *key,
                             const char *fallback)
{
    const char *text = get(app, key).text;

    return text ? text : fallback;
}

static void forget_limits(struct pool *pool, struct place place, const char *why)
{
    pool->core.place = pool->max.place = pool->queue.place = (struct place){0};
    pool_forget_defaults(pool, place, why);
}

static bool uses_virtual_threads(struct application *app, struct pool *pool)
{
    struct value value = get(app, VIRTUAL_THREADS);

    if (value.unknown)
        forget_limits(pool, value.place,
                      formatted("virtual threads may be on (%s)", value.unknown));
    if (!value.text || !*value.text || !read_flag(app, VIRTUAL_THREADS, false))
        return false;
    assume(app->report, "Java 21 or later: before that, there are no virtual threads.");
    pool_use_thread_per_task(pool, true);
    pool->place = value.place;
    return true;
}

static void read_concurrency_limit(struct application *app, struct pool *pool,
                                   const char *key)
{
    pool->max.key = key;
    if (*read_text(app, key, "unset"))
        read_limit(app, pool, &pool->max, key, UNBOUNDED);
}

void boot_configure_executor(struct application *app, struct pool *pool)
{
    struct executor_config *config = &pool->config;
    const char *keep_alive = EXECUTION "pool.keep-alive";

    read_limit(app, pool, &pool->core, EXECUTION "pool.core-size", UNKNOWN);
    read_limit(app, pool, &pool->max, EXECUTION "pool.max-size", UNKNOWN);
    read_limit(app, pool, &pool->queue, EXECUTION "pool.queue-capacity", 0);
    pool->runtime_name = read_text(app, EXECUTION "thread-name-prefix", "task-");
    config->core_timeout =
        read_flag(app, EXECUTION "pool.allow-core-thread-timeout", true);
    pool->keep_alive_unknown = get(app, keep_alive).unknown != NULL;
    config->keep_alive_ms =
        read_duration(app, keep_alive, config->keep_alive_ms) / 1000 * 1000;
}

static void add_executor(struct application *app)
{
    struct value mode = get(app, EXECUTION "mode");
    bool is_forced = mode.unknown || (mode.text && strcasecmp(mode.text, "force") == 0);

    if (app->executor_bean.file && !is_forced) {
        const char *why =
            formatted("the Executor bean at %s switches Boot's executor off",
                      place_text(app->executor_bean));

        if (!app->uses_boots_builder)
            ignore_all(app, NULL, EXECUTION "pool.", why,
                       "Size that bean instead, or keep both pools with " EXECUTION
                       "mode=force.");
        if (app->boot.file)
            assume(app->report,
                   "Your Executor bean is loaded, so Boot makes no executor.");
        return;
    }

    struct pool *pool =
        add_pool(app, BOOT_EXECUTOR, "applicationTaskExecutor", EXECUTION);
    if (!pool)
        return;
    boot_configure_executor(app, pool);
    if (uses_virtual_threads(app, pool)) {
        read_concurrency_limit(app, pool, EXECUTION "simple.concurrency-limit");
        pool->blocks_at_limit =
            !read_flag(app, EXECUTION "simple.reject-tasks-when-limit-reached", false);
        if (!app->uses_boots_builder)
            ignore_all(app, pool, EXECUTION "pool.", "virtual threads are not pooled",
                       "Use " EXECUTION "simple.concurrency-limit.");
    } else if (!get(app, VIRTUAL_THREADS).unknown) {
        struct place keep_alive = get(app, EXECUTION "pool.keep-alive").place;

        if (pool->config.keep_alive_ms < (pool->config.core_timeout ? 1 : 0))
            refuse(keep_alive,
                   EXECUTION "pool.keep-alive: needs 1s or more; Boot reads "
                             "a bare number as milliseconds");
        ignore_all(app, pool, EXECUTION "simple.",
                   "it applies to Boot's executor only with virtual threads",
                   "Use " EXECUTION "pool.max-size and queue-capacity.");
    }

    struct value period = get(app, EXECUTION "shutdown.await-termination-period");
    if (read_flag(app, EXECUTION "shutdown.await-termination", false) &&
        !period.unknown && read_duration(app, period.key, 0) <= 0)
        ignored(app, pool, get(app, EXECUTION "shutdown.await-termination").place,
                EXECUTION "shutdown.await-termination",
                "without a period, shutdown does not wait at all",
                formatted("Set %s.", period.key));
    if (app->executor_customizer.file)
        forget_limits(pool, app->executor_customizer, "a customizer changes the pool");
    if (app->possible_executor_bean.file && !is_forced)
        finding_add(app->report, UNKNOWN_VALUE, pool, app->possible_executor_bean,
                    "This may declare an Executor bean. If it does, Boot does not "
                    "create this pool.",
                    "Look for the pool in the service's metrics.");
    else if (!is_forced)
        assume(app->report, "No Executor bean elsewhere switches Boot's executor off.");
}

static void add_scheduler(struct application *app)
{
    if (app->scheduler_bean.file) {
        ignore_all(app, NULL, SCHEDULING "pool.",
                   formatted("the bean at %s switches Boot's scheduler off",
                             place_text(app->scheduler_bean)),
                   "Size that bean instead, unless it is built from this key.");
        return;
    }

    struct pool *pool = add_pool(app, SCHEDULER, "taskScheduler", SCHEDULING);
    if (!pool)
        return;
    pool->runtime_name = read_text(app, SCHEDULING "thread-name-prefix", "scheduling-");
    read_limit(app, pool, &pool->core, SCHEDULING "pool.size", UNKNOWN);
    if (pool->core.value == 0)
        refuse(pool->core.place, SCHEDULING "pool.size: expected 1 or more");
    if (uses_virtual_threads(app, pool)) {
        read_concurrency_limit(app, pool, SCHEDULING "simple.concurrency-limit");
        ignore_all(app, pool, SCHEDULING "pool.", "virtual threads are not pooled",
                   "Use " SCHEDULING "simple.concurrency-limit.");
    }
    assume(app->report, "@EnableScheduling: without it there is no taskScheduler.");
}

static void read_tomcat_limit(struct application *app, struct pool *pool,
                              struct limit *limit, const char *key)
{
    struct limit given = *limit;

    read_limit(app, pool, &given, key, 0);
    limit->key = key;
    if (given.value != 0)
        *limit = given;
    else
        ignored(app, pool, given.place, key,
                "Boot passes over a value of 0 or less, so the default stands",
                "Give a positive number, or remove it.");
}

static void add_tomcat(struct application *app)
{
    const char *web = read_text(app, "spring.main.web-application-type", "servlet");
    struct limit backlog = {.value = 1};

    if (strcasecmp(web, "none") == 0) {
        ignore_all(app, NULL, TOMCAT, "this is not a web application", "Remove it.");
        return;
    }
    if ((app->other_server.file || strcasecmp(web, "reactive") == 0) &&
        !mention_of(app, TOMCAT).file)
        return;

    struct pool *pool = add_pool(app, TOMCAT_CONNECTOR, "tomcat", TOMCAT);
    if (!pool)
        return;
    read_tomcat_limit(app, pool, &pool->core, TOMCAT "threads.min-spare");
    read_tomcat_limit(app, pool, &pool->max, TOMCAT "threads.max");
    read_tomcat_limit(app, pool, &pool->queue, TOMCAT "threads.max-queue-capacity");
    read_tomcat_limit(app, pool, &pool->max_connections, TOMCAT "max-connections");
    read_tomcat_limit(app, pool, &backlog, TOMCAT "accept-count");
    if (uses_virtual_threads(app, pool))
        ignore_all(app, pool, TOMCAT "threads.", "virtual threads are not pooled",
                   "Limit the requests at once with " TOMCAT "max-connections.");
    if (app->tomcat_customizer.file)
        forget_limits(pool, app->tomcat_customizer, "code changes Tomcat's pool");
    if (app->other_server.file)
        forget_limits(pool, app->other_server,
                      "another server may take Tomcat's place");
    if (!mention_of(app, TOMCAT).file)
        assume(app->report, "The service runs on Boot's usual server, Tomcat.");
}

/* HikariCP's setters take a long, so Boot's durations do not work there. */
static void read_hikari_times(struct application *app, struct pool *pool)
{
    static const char *const keys[] = {
        (HIKARI "connection-timeout"), (HIKARI "validation-timeout"),
        (HIKARI "idle-timeout"),       (HIKARI "max-lifetime"),
        (HIKARI "keepalive-time"),     (HIKARI "leak-detection-threshold")};
    struct limit *timeout = &pool->connection_timeout;

    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        struct value value = get(app, keys[i]);
        int64_t ms;

        if (value.text && strpbrk(value.text, LETTERS) &&
            parse_spring_duration(value.text, &ms))
            refuse(value.place, "%s: expected milliseconds, with no unit", keys[i]);
    }
    limit_read(timeout, get(app, keys[0]), 1);
    if (timeout->value > 0 && timeout->value < 250)
        refuse(timeout->place, "%s: expected 250 ms or more, or 0 for never", keys[0]);
}

static bool mentions_other_data_source(struct application *app)
{
    static const char *const names[] = {"jndiname", "druid.", "c3p0.", "oracleucp.",
                                        "dynamic."};

    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (mention_of(app, formatted("spring.datasource.%s", names[i])).file)
            return true;
    return false;
}

static void add_connections(struct application *app)
{
    static const struct {
        const char *package, *key;
        long size, if_negative;
    } others[] = {
        {"org.apache.tomcat.jdbc", "spring.datasource.tomcat.max-active", 100, 100},
        {"org.apache.commons.dbcp2", "spring.datasource.dbcp2.max-total", 8, UNBOUNDED},
    };
    struct value type = get(app, "spring.datasource.type");
    struct value name = get(app, HIKARI "pool-name");
    bool is_hikari = !type.unknown && (!type.text || strstr(type.text, "Hikari"));
    bool is_sized = get(app, HIKARI "maximum-pool-size").place.file != NULL;

    if (!is_sized &&
        (app->own_data_source.file || !mention_of(app, "spring.datasource.").file))
        return;

    struct pool *pool = add_pool(
        app, CONNECTIONS, name.text && !name.is_indirect ? name.text : "dataSource",
        "spring.datasource.");
    if (!pool)
        return;
    if (app->own_data_source.file)
        assume(app->report, "Your own DataSource takes its size from " HIKARI "*.");
    pool->runtime_name = name.text ? name.text : "HikariPool-1";
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        if (type.text ? starts_with(type.text, others[i].package)
                      : !is_sized && get(app, others[i].key).place.file) {
            pool->max.value = others[i].size;
            read_limit(app, pool, &pool->max, others[i].key, others[i].if_negative);
            if (pool->max.value == 0 && others[i].if_negative == others[i].size)
                pool->max.value = others[i].size;
            pool->connection_timeout.value = UNKNOWN;
            if (!type.text)
                forget_limits(pool, pool->max.place,
                              "this key counts only if HikariCP is off the class path");
            return;
        }
    }
    if (!is_hikari || (!is_sized && mentions_other_data_source(app))) {
        pool_forget_defaults(pool, pool->place, "the pool may not be HikariCP's");
        return;
    }
    read_hikari_times(app, pool);
    read_limit(app, pool, &pool->core, HIKARI "minimum-idle", UNKNOWN);
    read_limit(app, pool, &pool->max, HIKARI "maximum-pool-size", UNKNOWN);
    if (pool->max.value == 0)
        refuse(pool->max.place, HIKARI "maximum-pool-size: expected 1 or more");
}

/* This JSON is not read, and it overrides the files. */
static void allow_for_json(struct application *app, struct pool *first)
{
    static const char *const words[] = {"task", "tomcat", "virtual", "datasource",
                                        "profiles"};
    const struct property *json =
        environment_find(app->environment, "spring.application.json");

    for (size_t i = 0; json && i < sizeof words / sizeof *words; i++)
        if (strstr(relaxed(json->value), words[i]))
            for (struct pool *pool = first; pool; pool = pool->next)
                forget_limits(pool, json->place, "this JSON may set it");
}

void boot_add_pools(struct application *app)
{
    const struct pool *last = app->report->last_pool;

    add_executor(app);
    add_tomcat(app);
    add_scheduler(app);
    add_connections(app);
    allow_for_json(app, last ? last->next : app->report->pools);
    if (app->report->last_pool != last)
        assume(app->report,
               "Boot 4.1, with no other file or variable setting these keys.");
}
