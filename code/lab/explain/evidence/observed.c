#include "observed.h"
#include "lab/explain/strutil.h"

static struct pool ambiguous;

/* "task-" and "task" are one name. Database pools have names of their own. */
static const char *key_of(const char *kind, const char *name)
{
    size_t length = strlen(name);

    while (length > 0 && strchr("-_#. ", name[length - 1]))
        length--;
    return formatted("%d%.*s", equals(kind, "connections"), (int)length, name);
}

static const char *limits_key(const char *kind, long max, long queue)
{
    return formatted("%d %ld %ld", equals(kind, "tomcat"), max, queue);
}

static void put_unless_shared(struct map *map, const char *key, struct pool *pool)
{
    const struct pool *other = map_put(map, key, pool);

    if (other && other != pool)
        map_put(map, key, &ambiguous);
}

void observed_index(struct evidence *evidence, struct pool *pool)
{
    const char *names[] = {pool->name, pool->runtime_name};

    for (size_t i = 0; i < 2 && names[i]; i++)
        put_unless_shared(&evidence->pools, key_of(pool->kind, names[i]), pool);
    if (pool->max.value > 0 && pool->queue.value >= 0)
        put_unless_shared(&evidence->by_limits,
                          limits_key(pool->kind, pool->max.value, pool->queue.value),
                          pool);
}

struct pool *observed_by_limits(struct evidence *evidence, const char *kind, long max,
                                long queue)
{
    struct pool *pool = map_get(&evidence->by_limits, limits_key(kind, max, queue));

    if (!pool || pool == &ambiguous || equals(kind, "connections"))
        return NULL;
    assume(evidence->report,
           formatted("The pool that refused is %s, since no other here has its limits.",
                     pool->name));
    return pool;
}

struct pool *observed_find(struct evidence *evidence, const char *kind,
                           const char *name)
{
    struct pool *pool = map_get(&evidence->pools, key_of(kind, name));
    const char *exec = strstr(name, "-exec"), *port = exec;

    if (pool || !equals(kind, "tomcat"))
        return pool == &ambiguous ? NULL : pool;

    /* A connector's threads are http-nio-8080-exec-1 and so on. */
    while (port && port > name && strchr(DIGITS, port[-1]))
        port--;
    if (port)
        pool = map_get(&evidence->pools,
                       key_of(kind, formatted("port %.*s", (int)(exec - port), port)));
    if (!pool && evidence->only_tomcat) {
        pool = evidence->only_tomcat;
        assume(evidence->report, formatted("%.200s is Boot's main connector.", name));
        evidence->only_tomcat = NULL; /* a second connector is another pool */
        map_put(&evidence->pools, key_of(kind, name), pool);
    }
    return pool == &ambiguous ? NULL : pool;
}

struct pool *observed_pool(struct evidence *evidence, const char *kind,
                           const char *name, struct place place)
{
    struct pool *pool = observed_find(evidence, kind, name);

    if (pool)
        return pool;
    pool = pool_create(OBSERVED, name, place);
    pool->kind = kind;
    if (equals(kind, "connections"))
        pool->core.value = pool->queue.value = NOT_APPLICABLE;
    map_put(&evidence->pools, key_of(kind, name), pool);
    return pool_add(evidence->report, pool);
}

void observed_limit(struct evidence *evidence, struct pool *pool, struct limit *limit,
                    long value, struct place place)
{
    if (value == UNKNOWN || value == limit->value || limit->value == NOT_APPLICABLE)
        return;
    if (limit->value != UNKNOWN && pool->type != OBSERVED)
        finding_add(
            evidence->report, SETTING_IGNORED, pool,
            limit->place.file ? limit->place : place,
            formatted(
                "By these files %s is %s, but %s shows %s, which the table gives.",
                limit->key, limit_text(limit->value), place_text(place),
                limit_text(value)),
            "Look for a profile, a variable or code that overrides it.");
    *limit = (struct limit){value, limit->key, .place = limit->place};
}

void observed_state(struct pool *pool, const char *state)
{
    pool->seen = pool->seen && strlen(pool->seen) < 500
                     ? formatted("%s; %s", pool->seen, state)
                     : state;
}

const char *where_set(const struct limit *limit)
{
    return limit->place.file ? formatted(", set at %s", place_text(limit->place)) : "";
}
