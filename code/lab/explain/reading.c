#include "reading.h"
#include "cli/parse.h"
#include "cli/settings.h"
#include "must.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    TOMCAT_CONNECTIONS = 8192
};

static const char *const presets[] = {"spring-boot",     "spring",     "spring-simple",
                                      "jdk-fixed",       "jdk-cached", "tomcat",
                                      "tomcat-executor", NULL};

const char *preset_of(enum original original)
{
    return presets[(original == PLAIN ? SPRING : original) - SPRING_BOOT];
}

/* An option is always the book's own. A word is read as that pool would read it. */
static const struct spelling *spelling_of(const struct word *word,
                                          enum original original)
{
    return spelling_find(word->key, 1U << (word->is_option ? PLAIN : original));
}

static enum meaning meaning_of(const struct word *word)
{
    return spelling_of(word, PLAIN)->meaning;
}

static const struct word *last_word(const struct words *words, enum meaning meaning)
{
    for (size_t i = words->count; i-- > 0;)
        if (meaning_of(&words->list[i]) == meaning)
            return &words->list[i];
    return NULL;
}

/* The originals that know this word. */
static unsigned pools_of(const struct word *word)
{
    unsigned pools = 0;

    if (word->in_executor)
        return 1U << TOMCAT_EXECUTOR;
    for (enum original original = PLAIN; original < ORIGINAL_COUNT; original++) {
        const struct spelling *spelling = spelling_of(word, original);

        if (spelling_is_qualified(spelling, word->key))
            return spelling->pools;
        pools |= spelling->pools;
    }
    return pools;
}

/* The original, among `candidates`, that knows the most of the words. */
static enum original best_fit(const struct words *words, unsigned candidates)
{
    enum original best = PLAIN;
    size_t most = 0;

    for (enum original original = PLAIN; original < ORIGINAL_COUNT; original++) {
        size_t known = 0;

        for (size_t i = 0; i < words->count; i++)
            known += (pools_of(&words->list[i]) & candidates) >> original & 1;
        if (known > most) {
            most = known;
            best = original;
        }
    }
    return best;
}

static bool is_digits(const char *text)
{
    return *text && text[strspn(text, "0123456789")] == '\0';
}

static bool is_negative(const char *text)
{
    return *text == '-' && is_digits(text + 1);
}

static bool is_zero_or_less(const char *text)
{
    return is_negative(text) || (*text && text[strspn(text, "0")] == '\0');
}

/* SynchronousQueue, LinkedBlockingQueue, ArrayBlockingQueue(100) and the like. */
static const char *java_queue(const char *value, char *scratch)
{
    const char *bracket = strchr(value, '(');

    if (strstr(value, "SynchronousQueue"))
        return "0";
    if (bracket && sscanf(bracket, "(%20[^)])", scratch) == 1)
        return scratch;
    return strstr(value, "LinkedBlockingQueue") ? "unbounded" : value;
}

static const char *java_policy(const char *value)
{
    static const char *const classes[] = {"AbortPolicy", "CallerRunsPolicy",
                                          "DiscardPolicy", "DiscardOldestPolicy"};

    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (strstr(value, classes[i]))
            return policy_names[i];
    return value;
}

/* The word's value as the book's own parsers expect it. */
static const char *translate(const struct word *word, enum dialect dialect,
                             char scratch[WORD_SIZE + 2])
{
    const char *value = word->value;

    if (strcmp(value, "Integer.MAX_VALUE") == 0)
        return "2147483647";
    switch (dialect) {
    case NEGATIVE_IS_ZERO:
        return is_negative(value) ? "0" : value;
    case NEGATIVE_IS_UNBOUNDED:
        return is_negative(value) ? "unbounded" : value;
    case MINUS_ONE_IS_UNBOUNDED:
        if (is_negative(value) && strcmp(value, "-1") != 0)
            word_check(word, "only -1 means no limit; Tomcat refuses other negatives");
        return is_negative(value) ? "unbounded" : value;
    case MUST_BE_POSITIVE:
        if (is_zero_or_less(value))
            word_check(word, "Tomcat's queue must hold at least 1 task");
        return value;
    case BARE_IS_MS:
    case BARE_IS_SECONDS:
        if (!is_digits(value))
            return strncasecmp(value, "PT", 2) == 0 ? value + 2 : value; /* ISO 8601 */
        snprintf(scratch, WORD_SIZE + 2, dialect == BARE_IS_MS ? "%sms" : "%ss", value);
        return scratch;
    case JAVA_QUEUE:
        return java_queue(value, scratch);
    case JAVA_POLICY:
        return java_policy(value);
    default:
        return value;
    }
}

static const char *store(struct reading *reading, enum meaning meaning,
                         const char *value)
{
    size_t unused;

    switch (meaning) {
    case SETS_PRESET:
    case SETS_VIRTUAL:
    case SETS_EXECUTOR:
    case SETS_NO_LIMIT:
        return NULL;
    case SETS_LIMIT:
        return parse_limit(value, &reading->config.max_threads);
    case SETS_REJECT_AT_LIMIT:
        return parse_flag(value, &reading->reject_at_limit);
    case SETS_AWAIT:
        return parse_flag(value, &reading->await);
    case SETS_AWAIT_PERIOD:
        return parse_ms(value, &reading->await_ms);
    case SETS_CONNECTIONS:
        return parse_limit(value, &reading->connections);
    case SETS_ACCEPT_COUNT:
        return parse_count(value, &unused);
    default:
        return setting_apply(&reading->config, setting_keys[meaning], value);
    }
}

/* Why the original takes no notice of a word, or NULL if it does. */
static const char *why_ignored(const struct reading *reading, const struct words *words,
                               const struct word *word)
{
    const struct spelling *spelling = spelling_of(word, reading->original);
    enum meaning meaning = spelling->meaning;
    bool sizes_a_pool = meaning >= SETS_GROWTH && meaning <= SETS_PRESTART;
    bool is_own = spelling->pools == ANY_POOL;
    bool is_foreign = !(spelling->pools & 1U << reading->original);

    if (meaning == SETS_NO_LIMIT)
        return NULL;
    if (is_foreign && (!sizes_a_pool || spelling_is_qualified(spelling, word->key)))
        return "It belongs to a different pool.";
    if (sizes_a_pool && reading->virtual_threads)
        return "With virtual threads there is no pool to size.";
    if (sizes_a_pool && !is_own && has_no_pool(reading))
        return "This executor has no pool to size.";
    if ((meaning == SETS_LIMIT || meaning == SETS_REJECT_AT_LIMIT) &&
        !has_no_pool(reading))
        return "It applies only with spring.threads.virtual.enabled=true, or to a "
               "SimpleAsyncTaskExecutor of your own (--preset spring-simple).";
    if (sizes_a_pool && !is_own && !word->in_executor &&
        last_word(words, SETS_EXECUTOR))
        return "A <Connector> that names an executor ignores it. Set it on the "
               "<Executor>.";
    if (spelling->dialect == IGNORED_UNLESS_POSITIVE && is_zero_or_less(word->value))
        return "Boot ignores a value of 0 or less here, so the default stands.";
    return NULL;
}

static void apply(struct reading *reading, const struct words *words, size_t index)
{
    const struct word *word = &words->list[index];
    const struct spelling *spelling = spelling_of(word, reading->original);
    const struct word **source = &reading->source[spelling->meaning];
    char scratch[WORD_SIZE + 2];

    reading->no_effect[index] = why_ignored(reading, words, word);
    if (spelling->dialect == IGNORED_UNLESS_POSITIVE && is_zero_or_less(word->value))
        return;

    /* A value that has no effect must still be well formed. */
    struct reading spare = *reading;
    word_check(word,
               store(reading->no_effect[index] ? &spare : reading, spelling->meaning,
                     translate(word, spelling->dialect, scratch)));
    if (reading->no_effect[index])
        return;
    if (spelling->meaning == SETS_NO_LIMIT) {
        reading->unrelated[index] = true;
        return;
    }
    if (*source)
        reading->no_effect[*source - words->list] = "A later setting replaces it.";
    *source = word;
}

/* What the original does with the values once it has them all. */
static void finish(struct reading *reading)
{
    struct executor_config *config = &reading->config;
    const struct word *core = reading->source[SETS_CORE];
    const struct word *keep_alive = reading->source[SETS_KEEP_ALIVE];

    if (reading->original == TOMCAT && (!core || pools_of(core) != ANY_POOL) &&
        config->core_threads > config->max_threads) {
        config->core_threads = config->max_threads;
        reading->core_lowered = true;
    }
    if (reading->original == SPRING_BOOT && keep_alive && !keep_alive->is_option) {
        config->keep_alive_ms -= config->keep_alive_ms % 1000;
        if (config->keep_alive_ms == 0 && config->core_timeout)
            word_check(keep_alive,
                       "Boot reads a bare number as milliseconds and rounds "
                       "down to seconds, and core time-out needs 1s or more");
    }
    if (executor_config_problem(config))
        die(EXIT_BAD_INPUT, "%s (%s; what you did not set comes from preset %s)",
            executor_config_problem(config), limits_phrase(config).text,
            preset_of(reading->original));
}

/* Reads the words that belong to any of `pools`. */
static struct reading read_pool(const struct words *words, enum original original,
                                unsigned pools)
{
    const struct word *virtual = last_word(words, SETS_VIRTUAL);
    struct reading reading = {
        .original = original,
        .guessed = !last_word(words, SETS_PRESET),
        .connections = TOMCAT_CONNECTIONS,
    };

    if (virtual && pools_of(virtual) & 1U << original)
        word_check(virtual, parse_flag(virtual->value, &reading.virtual_threads));
    must(executor_preset(&reading.config, reading.virtual_threads
                                              ? "spring-simple"
                                              : preset_of(original)));
    for (size_t i = 0; i < words->count; i++)
        if (pools_of(&words->list[i]) & pools)
            apply(&reading, words, i);
    finish(&reading);
    return reading;
}

static bool mentions_only(const struct words *words, unsigned pools)
{
    for (size_t i = 0; i < words->count; i++)
        if ((pools_of(&words->list[i]) & ~pools) == 0)
            return true;
    return false;
}

size_t read_pools(const struct words *words, struct reading readings[2])
{
    const struct word *preset = last_word(words, SETS_PRESET);

    if (preset) {
        word_check(preset, setting_apply(&readings->config, "preset", preset->value));
        *readings = read_pool(
            words, SPRING_BOOT + (unsigned)find_word(preset->value, presets), ANY_POOL);
        return 1;
    }
    if (!mentions_only(words, TASK_POOLS) || !mentions_only(words, TOMCAT_POOLS)) {
        *readings = read_pool(words, best_fit(words, ANY_POOL), ANY_POOL);
        return 1;
    }
    for (size_t i = 0; i < words->count; i++)
        if (pools_of(&words->list[i]) == ANY_POOL)
            word_check(&words->list[i],
                       "the other settings describe two pools, and this "
                       "could be for either; use its full name");
    readings[0] = read_pool(words, best_fit(words, TASK_POOLS), TASK_POOLS);
    readings[1] = read_pool(words, best_fit(words, TOMCAT_POOLS), TOMCAT_POOLS);
    return 2;
}
