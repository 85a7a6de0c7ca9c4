/* The names that pool settings go by in Spring, the JDK and Tomcat. */
#ifndef LAB_SPELLING_H
#define LAB_SPELLING_H

#include <stdbool.h>

/* The pools that a name can belong to. A name that fits several means the first. */
enum original {
    PLAIN, /* no original: only the book's own names were used */
    SPRING_BOOT,
    SPRING,
    SPRING_SIMPLE,
    JDK_FIXED,
    JDK_CACHED,
    TOMCAT,
    TOMCAT_EXECUTOR,
    ORIGINAL_COUNT,
};

/* Sets of originals have one bit for each. */
enum {
    ANY_POOL = (1 << ORIGINAL_COUNT) - 1,
    TOMCAT_POOLS = 1 << TOMCAT | 1 << TOMCAT_EXECUTOR,
    TASK_POOLS = ANY_POOL & ~TOMCAT_POOLS,
};

/* What a name sets. Those up to SETS_PRESTART follow the order of setting_keys. */
enum meaning {
    SETS_PRESET,
    SETS_GROWTH,
    SETS_CORE,
    SETS_MAX,
    SETS_QUEUE,
    SETS_REJECT,
    SETS_KEEP_ALIVE,
    SETS_CORE_TIMEOUT,
    SETS_PRESTART,
    SETS_VIRTUAL,
    SETS_LIMIT,
    SETS_REJECT_AT_LIMIT,
    SETS_AWAIT,
    SETS_AWAIT_PERIOD,
    SETS_CONNECTIONS,
    SETS_ACCEPT_COUNT,
    SETS_EXECUTOR,
    SETS_NO_LIMIT, /* a real setting that has no bearing on growth or refusal */
    MEANING_COUNT,
};

/* How a name's values differ from the book's own. */
enum dialect {
    AS_WRITTEN,
    NEGATIVE_IS_ZERO,
    NEGATIVE_IS_UNBOUNDED,
    MINUS_ONE_IS_UNBOUNDED,
    IGNORED_UNLESS_POSITIVE,
    MUST_BE_POSITIVE,
    BARE_IS_MS,
    BARE_IS_SECONDS,
    JAVA_QUEUE,
    JAVA_POLICY,
};

struct spelling {
    const char *name; /* any number of a property's leading parts may be left off */
    enum meaning meaning;
    unsigned pools;
    enum dialect dialect;
};

/* Case and punctuation make no difference, so core-size, coreSize and CORE_SIZE are one
 * name. Where two spellings fit, one that belongs to `pools` is preferred. */
const struct spelling *spelling_find(const char *key, unsigned pools);

/* Whether the key is the spelling's whole dotted name, which says what pool it is for.
 */
bool spelling_is_qualified(const struct spelling *spelling, const char *key);

/* The known name that is the fewest edits away. */
const char *spelling_nearest(const char *key);

/* Whether a key that spelling_find does not know is some other property of the
 * application, such as server.port, rather than a slip in a pool's. */
bool spelling_is_other(const char *key);

/* What that pool calls a setting, or NULL if it has no name for it. */
const char *spelling_for(enum meaning meaning, enum original original);

#endif
