/* Keys that look like a pool's, but that Boot's own pools do not read. */
#include "bean.h"
#include "boot.h"
#include "lab/explain/strutil.h"

#define CORE_NAMES "corepoolsize coresize corethreads"
#define MAX_NAMES "maxpoolsize maximumpoolsize maxsize maxthreads"
#define QUEUE_NAMES "queuecapacity queuesize"

enum {
    MOST_DOTS = 6,
    MOST_SLIPS = 2, /* a key this near to one of Boot's is taken to be misspelt */
};

/* Relaxed names, and the key that was meant. */
static const char *const mistakes[][2] = {
    {TOMCAT "maxthreads", TOMCAT "threads.max"},
    {TOMCAT "max.threads", TOMCAT "threads.max"},
    {TOMCAT "threads.maxthreads", TOMCAT "threads.max"},
    {TOMCAT "minsparethreads", TOMCAT "threads.min-spare"},
    {TOMCAT "min.spare.threads", TOMCAT "threads.min-spare"},
    {TOMCAT "threads.min", TOMCAT "threads.min-spare"},
    {EXECUTION "pool.corepoolsize", EXECUTION "pool.core-size"},
    {EXECUTION "pool.maxpoolsize", EXECUTION "pool.max-size"},
    {HIKARI "maxpoolsize", HIKARI "maximum-pool-size"},
    {HIKARI "maxactive", HIKARI "maximum-pool-size"},
    {HIKARI "minidle", HIKARI "minimum-idle"},
    {"spring.datasource.maxactive", HIKARI "maximum-pool-size"},
    {"spring.datasource.maximumpoolsize", HIKARI "maximum-pool-size"},
};

static const struct {
    const char *prefix, *pool;
    bool is_server;
} unmodelled[] = {
    {"server.jetty.", "Jetty's pool", true},
    {"server.undertow.", "Undertow's pool", true},
    {"hystrix.threadpool.", "a Hystrix pool", false},
    {"resilience4j.threadpoolbulkhead.", "a Resilience4j bulkhead", false},
    {"spring.quartz.properties.org.quartz.threadpool.", "Quartz's pool", false},
    {"org.quartz.threadpool.", "Quartz's pool", false},
    {"spring.r2dbc.pool.", "R2DBC's pool", false},
    {"quarkus.threadpool.", "Quarkus's pool", true},
    {"micronaut.executors.", "a Micronaut pool", true},
    {"spring.application.json", "JSON, whose settings would override these", false},
    {"spring.config.import", "an import, whose settings would override these", false},
};

struct key_search {
    struct application *app;
    struct map reported;
    struct map groups;     /* a prefix, and the properties under it that size a pool */
    const char *names[40]; /* boot_keys, relaxed */
};

struct group {
    struct property *core, *max, *queue, *first;
};

static bool is_under_a_pool(const char *name)
{
    return starts_with(name, EXECUTION) || starts_with(name, SCHEDULING) ||
           starts_with(name, TOMCAT "threads.");
}

/* Whether each level of `fewer` is a level of `more`, in the same order. */
static bool levels_are_among(const char *fewer, const char *more)
{
    while (*fewer && *more) {
        size_t length = strcspn(more, ".");

        if (strcspn(fewer, ".") == length && strncmp(fewer, more, length) == 0)
            fewer += length + (fewer[length] == '.');
        more += length + (more[length] == '.');
    }
    return !*fewer;
}

/* Whether `name` is `real` with levels too few, or too many. A second data source is
 * rightly spring.datasource.NAME.hikari, though. */
static bool is_misplaced(const char *name, const char *real)
{
    const char *leaf = last_part(real, '.');
    bool has_root = starts_with(name, "spring.") || starts_with(name, "server.");

    if (!equals(last_part(name, '.'), leaf))
        return false;
    if (levels_are_among(name, real))
        return strchr(name, '.') != strrchr(name, '.') ||
               is_one_of(leaf, "coresize queuecapacity") ||
               equals(name, "hikari.maximumpoolsize");
    return ends_with(name, real) || (has_root && !strstr(real, "hikari") &&
                                     levels_are_among(strchr(real, '.') + 1, name));
}

/* A cheap test before edit_distance: a slip leaves one end of a key whole. */
static bool shares_an_end(const char *name, const char *real)
{
    return strncmp(name, real, strlen("spring.task.")) == 0 ||
           ends_with(name, last_part(real, '.'));
}

/* The key of Boot's that this one was probably meant to be, or NULL. */
static const char *intended_key(const struct key_search *search, const char *name)
{
    const char *nearest = NULL;
    size_t least = is_under_a_pool(name) ? SIZE_MAX : MOST_SLIPS + 1;
    bool may_be_near = starts_with(name, "sp") || starts_with(name, "se");

    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        if (equals(name, mistakes[i][0]))
            return mistakes[i][1];
    for (size_t i = 0; boot_keys[i]; i++)
        if (is_misplaced(name, search->names[i]))
            return boot_keys[i];
    for (size_t i = 0; boot_keys[i] && may_be_near; i++) {
        size_t length = strlen(search->names[i]);

        /* Unless it is under a pool, only a slip or lost dots could make it this key.
         */
        if (least <= MOST_SLIPS + 1 &&
            (strlen(name) > length + MOST_SLIPS || strlen(name) + MOST_DOTS < length ||
             !shares_an_end(name, search->names[i])))
            continue;

        size_t distance = edit_distance(name, search->names[i]);

        if (distance < least) {
            least = distance;
            nearest = boot_keys[i];
        }
    }
    return nearest;
}

static bool check_unmodelled(struct key_search *search, const struct property *property)
{
    for (size_t i = 0; i < sizeof unmodelled / sizeof *unmodelled; i++) {
        if (!starts_with(property->name, unmodelled[i].prefix))
            continue;
        if (unmodelled[i].is_server)
            search->app->other_server = property->place;
        if (!map_put(&search->reported, unmodelled[i].pool, search))
            finding_add(
                search->app->report, NOT_MODELLED, NULL, property->place,
                formatted("This is %s. It is not read.", unmodelled[i].pool),
                strstr(unmodelled[i].pool, "override")
                    ? "Put those settings in a file, and name it on the command line "
                      "too."
                    : "See its own manual: its rules are not those of this book.");
        return true;
    }
    return false;
}

static const char *prefix_of(const char *key)
{
    const char *dot = strrchr(key, '.');

    return copied(key, dot ? (size_t)(dot - key) : 0);
}

static struct group *group_of(struct key_search *search, struct property *property)
{
    const char *leaf = last_part(property->name, '.');
    bool is_core = is_one_of(leaf, CORE_NAMES), is_max = is_one_of(leaf, MAX_NAMES);

    if (!is_core && !is_max && !is_one_of(leaf, QUEUE_NAMES))
        return NULL;

    const char *prefix = prefix_of(property->name);
    struct group *group = map_get(&search->groups, prefix);
    if (!group) {
        group = arena_allocate(&lasting, sizeof *group);
        group->first = property;
        map_put(&search->groups, prefix, group);
    }

    struct property **slot = is_core  ? &group->core
                             : is_max ? &group->max
                                      : &group->queue;
    if (!*slot || (*slot)->rank < property->rank)
        *slot = property;
    return group;
}

static void set_from(struct application *app, struct pool *pool, const char *setter,
                     const struct property *property)
{
    if (!property)
        return;

    struct value value = environment_get(app->environment, property->name);
    value.key = formatted("%.200s", property->key);
    bean_set(pool, setter, value);
}

/* A file with such a key is Boot's, whatever its name. */
static void imply_boot(struct application *app, const struct property *property)
{
    if (!app->boot.file && !property->document->input->text)
        app->boot.file = property->place.file;
}

static void add_own_pool(struct application *app, const struct group *group)
{
    const struct property *first = group->first, *max = group->max;
    const char *name = prefix_of(strchr(first->key, '.') ? first->key : first->name);
    bool names_a_pool = max && ends_with(max->name, "poolsize");
    bool is_database =
        names_a_pool && !group->core && !group->queue &&
        (strstr(first->name, "hikari") || strstr(first->name, "datasource"));

    if (!is_database && !group->core && !(names_a_pool && group->queue))
        return;

    struct pool *pool = pool_create(is_database ? CONNECTIONS : SPRING_EXECUTOR,
                                    *name ? name : "executor", first->place);
    pool->is_from_code = true;
    set_from(app, pool, "corePoolSize", group->core);
    set_from(app, pool, "maxPoolSize", max);
    set_from(app, pool, "queueCapacity", group->queue);
    pool_add(app->report, pool);
    imply_boot(app, first);
    if (is_database)
        app->own_data_source = first->place;
    assume(app->report,
           formatted("Your code passes the keys under %s, and no others, to a %s.",
                     pool->name,
                     is_database ? "HikariDataSource" : "ThreadPoolTaskExecutor"));
}

static void check_property(struct key_search *search, struct property *property)
{
    struct application *app = search->app;
    const char *name = property->name, *intended;

    if (check_unmodelled(search, property) || property->is_used)
        return;
    if (!*property->value && is_under_a_pool(formatted("%s.", name)))
        return; /* a heading with nothing under it */
    intended = intended_key(search, name);
    if (!intended) {
        group_of(search, property);
        return;
    }
    finding_add(
        app->report, SETTING_IGNORED, NULL, property->place,
        formatted("%.200s has no effect unless your own code reads it: Boot 4.1 has no "
                  "such key.",
                  property->key),
        formatted("The nearest key of Boot's is %s.", intended));
    imply_boot(app, property);
}

void explain_other_keys(struct application *app)
{
    struct key_search search = {app, {.arena = &lasting}, {.arena = &lasting}, {0}};

    for (size_t i = 0; boot_keys[i]; i++) {
        const struct property *property =
            environment_find(app->environment, boot_keys[i]);

        search.names[i] = relaxed(boot_keys[i]);
        if (property && strstr(property->value, "${"))
            environment_get(app->environment,
                            boot_keys[i]); /* marks what it refers to */
    }
    for (struct document *d = app->documents; d; d = d->next)
        for (struct property *p = d->properties; p; p = p->next)
            if (p->rank)
                check_property(&search, p);
    for (struct document *d = app->documents; d; d = d->next) {
        for (struct property *p = d->properties; p; p = p->next) {
            const struct group *group = map_get(&search.groups, prefix_of(p->name));

            if (group && group->first == p)
                add_own_pool(app, group);
        }
    }
}
