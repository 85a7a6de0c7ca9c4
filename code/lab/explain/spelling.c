#include "spelling.h"
#include "cli/parse.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

enum {
    BOOT = 1 << SPRING_BOOT,
    BEAN = 1 << SPRING,
    SIMPLE = 1 << SPRING_SIMPLE,
    JDK = 1 << JDK_FIXED | 1 << JDK_CACHED,
    CONNECTOR = 1 << TOMCAT,
    ELEMENT = 1 << TOMCAT_EXECUTOR,
    LONGEST_NAME = 100,
    MOST_SLIPS = 2, /* a key this near to a known name is taken to be misspelt */
};

#define TASK "spring.task.execution."
#define SERVER "server.tomcat."

/* A pool's first row for a meaning is the name that advice uses. */
static const struct spelling spellings[] = {
    {TASK "pool.core-size", SETS_CORE, BOOT, AS_WRITTEN},
    {TASK "pool.max-size", SETS_MAX, BOOT, AS_WRITTEN},
    {TASK "pool.queue-capacity", SETS_QUEUE, BOOT, NEGATIVE_IS_ZERO},
    {TASK "pool.keep-alive", SETS_KEEP_ALIVE, BOOT, BARE_IS_MS},
    {TASK "pool.allow-core-thread-timeout", SETS_CORE_TIMEOUT, BOOT, AS_WRITTEN},
    {TASK "simple.concurrency-limit", SETS_LIMIT, BOOT, NEGATIVE_IS_UNBOUNDED},
    {TASK "simple.reject-tasks-when-limit-reached", SETS_REJECT_AT_LIMIT, BOOT,
     AS_WRITTEN},
    {TASK "shutdown.await-termination", SETS_AWAIT, BOOT, AS_WRITTEN},
    {TASK "shutdown.await-termination-period", SETS_AWAIT_PERIOD, BOOT, BARE_IS_MS},
    {TASK "pool.shutdown.accept-tasks-after-context-close", SETS_NO_LIMIT, BOOT,
     AS_WRITTEN},
    {TASK "thread-name-prefix", SETS_NO_LIMIT, BOOT | BEAN | SIMPLE, AS_WRITTEN},
    {TASK "propagate-context", SETS_NO_LIMIT, BOOT, AS_WRITTEN},
    {TASK "mode", SETS_NO_LIMIT, BOOT, AS_WRITTEN},
    {"spring.threads.virtual.enabled", SETS_VIRTUAL, BOOT | CONNECTOR, AS_WRITTEN},

    {"corePoolSize", SETS_CORE, BEAN | JDK, AS_WRITTEN},
    {"maxPoolSize", SETS_MAX, BEAN, AS_WRITTEN},
    {"queueCapacity", SETS_QUEUE, BEAN, NEGATIVE_IS_ZERO},
    {"keepAliveSeconds", SETS_KEEP_ALIVE, BEAN, BARE_IS_SECONDS},
    {"allowCoreThreadTimeOut", SETS_CORE_TIMEOUT, BEAN | JDK, AS_WRITTEN},
    {"prestartAllCoreThreads", SETS_PRESTART, BEAN | JDK, AS_WRITTEN},
    {"rejectedExecutionHandler", SETS_REJECT, BEAN | JDK, JAVA_POLICY},
    {"waitForTasksToCompleteOnShutdown", SETS_AWAIT, BEAN, AS_WRITTEN},
    {"awaitTerminationSeconds", SETS_AWAIT_PERIOD, BEAN, BARE_IS_SECONDS},
    {"concurrencyLimit", SETS_LIMIT, SIMPLE, NEGATIVE_IS_UNBOUNDED},
    {"rejectTasksWhenLimitReached", SETS_REJECT_AT_LIMIT, SIMPLE, AS_WRITTEN},

    {"maximumPoolSize", SETS_MAX, JDK, AS_WRITTEN},
    {"workQueue", SETS_QUEUE, JDK, JAVA_QUEUE},
    {"queueCapacity", SETS_QUEUE, JDK, AS_WRITTEN},
    {"keepAliveTime", SETS_KEEP_ALIVE, JDK, AS_WRITTEN},
    {"handler", SETS_REJECT, JDK, JAVA_POLICY},

    {"minSpareThreads", SETS_CORE, TOMCAT_POOLS, AS_WRITTEN},
    {"maxThreads", SETS_MAX, TOMCAT_POOLS, AS_WRITTEN},
    {"maxQueueSize", SETS_QUEUE, TOMCAT_POOLS, MUST_BE_POSITIVE},
    {"threadsMaxIdleTime", SETS_KEEP_ALIVE, CONNECTOR, BARE_IS_MS},
    {"maxIdleTime", SETS_KEEP_ALIVE, ELEMENT, BARE_IS_MS},
    {"maxConnections", SETS_CONNECTIONS, TOMCAT_POOLS, MINUS_ONE_IS_UNBOUNDED},
    {"acceptCount", SETS_ACCEPT_COUNT, TOMCAT_POOLS, AS_WRITTEN},
    {"executor", SETS_EXECUTOR, ELEMENT, AS_WRITTEN},
    {"name", SETS_NO_LIMIT, ELEMENT, AS_WRITTEN},
    {"namePrefix", SETS_NO_LIMIT, ELEMENT, AS_WRITTEN},
    {"daemon", SETS_NO_LIMIT, ELEMENT, AS_WRITTEN},
    {"threadPriority", SETS_NO_LIMIT, TOMCAT_POOLS, AS_WRITTEN},
    {"port", SETS_NO_LIMIT, TOMCAT_POOLS, AS_WRITTEN},
    {"protocol", SETS_NO_LIMIT, TOMCAT_POOLS, AS_WRITTEN},
    {"redirectPort", SETS_NO_LIMIT, TOMCAT_POOLS, AS_WRITTEN},
    {"connectionTimeout", SETS_NO_LIMIT, TOMCAT_POOLS, AS_WRITTEN},
    {"maxParameterCount", SETS_NO_LIMIT, TOMCAT_POOLS, AS_WRITTEN},

    {SERVER "threads.min-spare", SETS_CORE, CONNECTOR, IGNORED_UNLESS_POSITIVE},
    {SERVER "threads.max", SETS_MAX, CONNECTOR, IGNORED_UNLESS_POSITIVE},
    {SERVER "threads.max-queue-capacity", SETS_QUEUE, CONNECTOR,
     IGNORED_UNLESS_POSITIVE},
    {SERVER "max-connections", SETS_CONNECTIONS, CONNECTOR, IGNORED_UNLESS_POSITIVE},
    {SERVER "accept-count", SETS_ACCEPT_COUNT, CONNECTOR, IGNORED_UNLESS_POSITIVE},

    {"preset", SETS_PRESET, ANY_POOL, AS_WRITTEN},
    {"growth", SETS_GROWTH, ANY_POOL, AS_WRITTEN},
    {"core", SETS_CORE, ANY_POOL, AS_WRITTEN},
    {"max", SETS_MAX, ANY_POOL, AS_WRITTEN},
    {"queue", SETS_QUEUE, ANY_POOL, AS_WRITTEN},
    {"reject", SETS_REJECT, ANY_POOL, AS_WRITTEN},
    {"keep-alive", SETS_KEEP_ALIVE, ANY_POOL, AS_WRITTEN},
    {"core-timeout", SETS_CORE_TIMEOUT, ANY_POOL, AS_WRITTEN},
    {"prestart", SETS_PRESTART, ANY_POOL, AS_WRITTEN},
    {0},
};

/* The Levenshtein distance between two names, counting only letters and digits. */
static size_t distance(const char *key, const char *name)
{
    char letters[LONGEST_NAME];
    size_t row[LONGEST_NAME + 1] = {0};
    size_t length = 0;

    for (; *name; name++) {
        if (isalnum((unsigned char)*name)) {
            letters[length++] = (char)tolower((unsigned char)*name);
            row[length] = length;
        }
    }
    for (; *key; key++) {
        if (strchr("-_.", *key))
            continue;
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replace =
                diagonal + (letters[i - 1] != tolower((unsigned char)*key));
            size_t add_or_drop = 1 + (row[i] < row[i - 1] ? row[i] : row[i - 1]);

            diagonal = row[i];
            row[i] = replace < add_or_drop ? replace : add_or_drop;
        }
    }
    return row[length];
}

/* "a.b.c" gives "b.c"; "c" gives NULL. A bare "max" is the book's, not Tomcat's. */
static const char *shorter(const char *name)
{
    const char *dot = strchr(name, '.');

    return dot && strcmp(dot, ".max") != 0 ? dot + 1 : NULL;
}

const struct spelling *spelling_find(const char *key, unsigned pools)
{
    const struct spelling *found = NULL;

    for (const struct spelling *row = spellings; row->name; row++) {
        for (const char *name = row->name; name; name = shorter(name)) {
            if (distance(key, name) > 0)
                continue;
            if (row->pools & pools)
                return row;
            found = row;
        }
    }
    return found;
}

bool spelling_is_qualified(const struct spelling *spelling, const char *key)
{
    return shorter(spelling->name) && distance(key, spelling->name) == 0;
}

const char *spelling_nearest(const char *key)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;

    for (const struct spelling *row = spellings; row->name; row++) {
        for (const char *name = row->name; name; name = shorter(name)) {
            if (distance(key, name) < least) {
                least = distance(key, name);
                nearest = name;
            }
        }
    }
    return nearest;
}

/* An underscore matches a dot, so that SPRING_TASK_ is under "spring.task.". */
static bool is_under(const char *key, const char *prefix)
{
    for (; *prefix; key++, prefix++)
        if (*prefix == '.' ? *key != '.' && *key != '_'
                           : tolower((unsigned char)*key) != *prefix)
            return false;
    return true;
}

static bool is_under_any(const char *key, const char *const *prefixes)
{
    while (*prefixes && !is_under(key, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

bool spelling_is_other(const char *key)
{
    static const char *const pools[] = {TASK, (SERVER "threads."), "pool.", "threads.",
                                        NULL};
    static const char *const roots[] = {"spring.", "server.", "management.", NULL};
    /* The innermost lines of the YAML that the book prints beside a pool's. */
    static const char *const neighbours[] = {
        "request-timeout", "timeout-per-shutdown-phase", "shutdown", "include", NULL};

    if (find_word(key, neighbours) >= 0)
        return true;
    return (strchr(key, '.') || is_under_any(key, roots)) &&
           !is_under_any(key, pools) &&
           distance(key, spelling_nearest(key)) > MOST_SLIPS;
}

const char *spelling_for(enum meaning meaning, enum original original)
{
    for (const struct spelling *row = spellings; row->name; row++) {
        if (row->meaning == meaning && row->pools & 1U << original) {
            const char *dot = strrchr(row->name, '.');

            return dot ? dot + 1 : row->name;
        }
    }
    return NULL;
}
