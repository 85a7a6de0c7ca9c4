/* Tomcat's <Connector>, <Executor> and <Resource> elements. */
#include "lab/explain/strutil.h"
#include "xml.h"

#include <ctype.h>
#include <strings.h>

struct shared_executor {
    struct shared_executor *next;
    struct pool *pool;
    bool is_used;
};

struct server {
    struct report *report;
    const struct element *service;
    struct map executors; /* those of this <Service> so far, by name */
    struct shared_executor *all, **end;
    bool has_connector;
};

/* Tomcat replaces ${name} and ${name:-default} with a system property. */
static struct value substitute(struct report *report, struct value value)
{
    const char *start = value.text ? strstr(value.text, "${") : NULL;

    if (!start)
        return value;

    size_t name = strcspn(start + 2, ":${}");
    const char *after = start + 2 + name;
    value.is_indirect = true;
    if (start == value.text && starts_with(after, ":-") &&
        equals(after + strcspn(after, "${}"), "}")) {
        assume(report,
               formatted("${%.100s} is not set elsewhere, so its default applies.",
                         copied(start + 2, name)));
        value.text = copied(after + 2, strlen(after) - 3);
    } else {
        value.unknown =
            formatted("${%.100s} is set when Tomcat starts", copied(start + 2, name));
        value.text = NULL;
    }
    return value;
}

static void ignored(struct report *report, const struct pool *pool, struct value value,
                    const char *why, const char *change)
{
    finding_add(report, SETTING_IGNORED, pool, value.place,
                formatted("%.100s has no effect: %s.", value.key, why), change);
}

static void check_name(struct report *report, const struct pool *pool,
                       struct value value)
{
    static const char *const names[] = {"minSpareThreads", "maxThreads",
                                        "maxQueueSize",    "maxConnections",
                                        "maxIdleTime",     "acceptCount"};

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (edit_distance(value.key, names[i]) <= 1) {
            ignored(report, pool, value, "this element has no such attribute",
                    equals(value.key, names[i])
                        ? (pool->type == TOMCAT_EXECUTOR ? "Set it on the <Connector>."
                                                         : "Write threadsMaxIdleTime.")
                        : formatted("Write %s.", names[i]));
            return;
        }
    }
    if (is_one_of(value.key, "maxSpareThreads minThreads maxProcessors minProcessors"))
        ignored(report, pool, value, "Tomcat 11 has no such attribute",
                "Use minSpareThreads and maxThreads.");
}

void tomcat_set(struct report *report, struct pool *pool, struct value value)
{
    bool is_connector = pool->type == TOMCAT_CONNECTOR;
    const char *key =
        formatted("%c%s", tolower((unsigned char)*value.key), value.key + 1);
    struct limit other = {0}, *limit = &other;
    bool is_idle_time =
        equals(key, is_connector ? "threadsMaxIdleTime" : "maxIdleTime");
    long number = 0;

    if (equals(key, "minSpareThreads"))
        limit = &pool->core;
    else if (equals(key, "maxThreads"))
        limit = &pool->max;
    else if (equals(key, "maxQueueSize"))
        limit = &pool->queue;
    else if (is_connector && equals(key, "maxConnections"))
        limit = &pool->max_connections;
    else if (!is_idle_time && !(is_connector && equals(key, "acceptCount"))) {
        check_name(report, pool, value);
        return;
    }

    value = substitute(report, value);
    if (value.text && !parse_java_int(value.text, &number)) {
        ignored(
            report, pool, value,
            "Tomcat cannot read it as a number, logs a warning and keeps the default",
            is_idle_time ? "Give milliseconds, with no unit." : "Give digits alone.");
        return;
    }
    if (value.text && limit == &pool->max_connections && number < -1)
        refuse(value.place, "maxConnections: only -1 means no limit");
    if (value.text && (limit == &pool->max || limit == &pool->queue) && number < 1)
        refuse(value.place, "%s: Tomcat needs at least 1", key);
    if (!limit_read(limit, value, limit == &pool->core ? UNKNOWN : UNBOUNDED))
        refuse(value.place, "%s: Tomcat needs 0 or more", key);
    if (is_idle_time && value.text && number >= 0)
        pool->config.keep_alive_ms = number;
}

static void add_executor(struct server *server, const struct element *element)
{
    const char *name = attribute_of(element, "name").text;
    const char *prefix = attribute_of(element, "namePrefix").text;
    struct value class = attribute_of(element, "className");
    struct shared_executor *executor = arena_allocate(&per_file, sizeof *executor);
    struct pool *pool =
        pool_create(TOMCAT_EXECUTOR, name ? name : "Executor", element->place);

    pool->runtime_name = prefix ? prefix : "tomcat-exec-";
    for (const struct attribute *a = element->attributes; a; a = a->next)
        tomcat_set(server->report, pool, a->value);
    if (class.text && ends_with(class.text, ".StandardVirtualThreadExecutor")) {
        pool_use_thread_per_task(pool, true);
    } else if (class.text && !ends_with(class.text, ".StandardThreadExecutor")) {
        pool->core.place = pool->max.place = pool->queue.place = (struct place){0};
        pool_forget_defaults(pool, class.place, "this class is not Tomcat's own");
    }
    executor->pool = pool;
    *server->end = executor;
    server->end = &executor->next;
    if (name && !map_get(&server->executors, name))
        map_put(&server->executors, name, executor);
}

static void ignore_pool_attributes(struct server *server, const struct pool *pool,
                                   const struct element *element, const char *why,
                                   const char *change)
{
    for (const struct attribute *a = element->attributes; a; a = a->next)
        if (is_one_of(a->value.key, POOL_ATTRIBUTES))
            ignored(server->report, pool, a->value, why, change);
}

/* An executor is given the connections of all its connectors together. */
static void share(struct shared_executor *executor, struct limit connections)
{
    struct limit *total = &executor->pool->max_connections;
    long long sum = (long long)total->value + connections.value;

    if (!executor->is_used || connections.value == UNKNOWN)
        *total = connections;
    else if (total->value != UNKNOWN)
        total->value = sum < UNBOUNDED ? (long)sum : UNBOUNDED;
    executor->is_used = true;
}

static void add_connector(struct server *server, const struct element *element)
{
    struct report *report = server->report;
    struct value named = substitute(report, attribute_of(element, "executor"));
    struct value virtual = substitute(report,
                                      attribute_of(element, "useVirtualThreads"));
    const char *port = attribute_of(element, "port").text;
    struct shared_executor *shared =
        named.text ? map_get(&server->executors, named.text) : NULL;
    bool is_elsewhere =
        named.unknown || (named.text && !shared && !server->service && !server->all);
    bool is_virtual = virtual.text && strcasecmp(virtual.text, "true") == 0;
    long number;

    struct pool *pool = pool_create(TOMCAT_CONNECTOR,
                                    port && parse_java_int(port, &number)
                                        ? formatted("port %ld", number)
                                        : "Connector",
                                    element->place);
    server->has_connector = true;
    for (const struct attribute *a = element->attributes; a; a = a->next)
        if (!(shared || is_elsewhere || is_virtual || virtual.unknown) ||
            !is_one_of(a->value.key, POOL_ATTRIBUTES))
            tomcat_set(report, pool, a->value);

    if (shared || (is_elsewhere && named.text))
        ignore_pool_attributes(server, shared ? shared->pool : pool, element,
                               "this connector uses an <Executor>", "Set it there.");
    if (shared) {
        share(shared, pool->max_connections);
        return;
    }
    pool_add(report, pool);
    if (is_elsewhere || virtual.unknown) {
        pool_forget_defaults(pool, element->place,
                             is_elsewhere ? "the <Executor> that it names is not here"
                                          : virtual.unknown);
        return;
    }
    if (named.text)
        ignored(report, pool, named,
                "no <Executor> of that name comes before it in its <Service>, so the "
                "connector makes a pool of its own",
                "Correct the name, or move the <Executor> up.");
    if (is_virtual) {
        pool_use_thread_per_task(pool, true);
        ignore_pool_attributes(server, pool, element, "virtual threads are not pooled",
                               "Limit the requests at once with maxConnections.");
    }
}

/* Each factory has its own name for the size, and passes over the others' names. */
static void add_resource(struct report *report, const struct element *element)
{
    static const struct {
        const char *package, *max, *min, *timeout;
        long size, if_negative;
    } factories[] = {
        {"hikari", "maximumPoolSize", "minimumIdle", "connectionTimeout", 10, UNKNOWN},
        {"tomcat.jdbc", "maxActive", "minIdle", NULL, 100, 100},
        {"dbcp2", "maxTotal", "minIdle", NULL, 8, UNBOUNDED},
    };
    const char *factory = attribute_of(element, "factory").text;
    const char *type = attribute_of(element, "type").text;
    const char *name = attribute_of(element, "name").text;
    bool is_data_source = type && ends_with(type, "DataSource");

    if (!factory && type && equals(type, "javax.sql.DataSource"))
        factory = "dbcp2";
    for (size_t i = 0; factory && i < 3; i++) {
        if (!strstr(factory, factories[i].package))
            continue;

        struct pool *pool = pool_add(
            report, pool_create(CONNECTIONS, name ? name : "Resource", element->place));
        pool->runtime_name = attribute_of(element, "poolName").text;
        pool->max = (struct limit){factories[i].size, .key = factories[i].max};
        limit_read(&pool->max,
                   substitute(report, attribute_of(element, factories[i].max)),
                   factories[i].if_negative);
        if (pool->max.value == 0 && factories[i].if_negative == factories[i].size)
            pool->max.value = factories[i].size;
        if (factories[i].timeout)
            limit_read(&pool->connection_timeout,
                       substitute(report, attribute_of(element, factories[i].timeout)),
                       UNKNOWN);
        else
            pool->connection_timeout.value = UNKNOWN;
        limit_read(&pool->core,
                   substitute(report, attribute_of(element, factories[i].min)),
                   UNKNOWN);
        for (size_t other = 0; other < 3; other++)
            if (other != i && attribute_of(element, factories[other].max).text)
                ignored(report, pool, attribute_of(element, factories[other].max),
                        "it belongs to another kind of connection pool",
                        formatted("Write %s.", factories[i].max));
        return;
    }
    if (is_data_source)
        finding_add(report, NOT_MODELLED, NULL, element->place,
                    "This data source's factory is not one that is read.",
                    "See its own manual for its size.");
}

void read_tomcat_xml(struct application *app, const struct element *first)
{
    struct server server = {app->report, .executors.arena = &per_file};

    server.end = &server.all;
    for (const struct element *element = first; element; element = element->next) {
        if (equals(element->name, "Service")) {
            server.service = element;
            server.executors = (struct map){.arena = &per_file};
        } else if (equals(element->name, "Executor")) {
            add_executor(&server, element);
        } else if (equals(element->name, "Connector")) {
            add_connector(&server, element);
        } else if (equals(element->name, "Resource")) {
            add_resource(app->report, element);
        }
    }
    for (const struct shared_executor *e = server.all; e; e = e->next) {
        if (e->is_used || !server.has_connector)
            pool_add(app->report, e->pool);
        else
            finding_add(
                app->report, SETTING_IGNORED, NULL, e->pool->place,
                formatted("No connector uses the <Executor> %s.", e->pool->name),
                formatted("Add executor=\"%s\" to a <Connector> after it.",
                          e->pool->name));
    }
    if (server.all || server.has_connector)
        assume(app->report, "Tomcat 11's defaults.");
}
