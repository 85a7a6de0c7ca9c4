#include "messages.h"
#include "folded.h"
#include "lab/explain/strutil.h"
#include "lab/wrap.h"
#include "observed.h"

#include <stdio.h>
#include <stdlib.h>

#define NAME_CHARACTERS LETTERS DIGITS "_-.$@/"

enum {
    RECENT_LINES = 2,
    MOST_FOLDS = 6,
    LONGEST_NAME = 200,
};

/* How often something was logged, and the worst case. */
struct sighting {
    size_t count;
    struct place place;
    long size, active, waiting;
};

struct logged_pool {
    struct logged_pool *next;
    const char *name, *kind;
    struct sighting refused, closed, status;
    bool had_room; /* for more connections, when a request timed out */
};

struct messages {
    struct map by_name;
    struct logged_pool *pools, **end;
    const char *recent[RECENT_LINES];
    const char *held; /* a message that may go on in the next line */
    struct place held_at;
    size_t folds;
    struct place spring_full, spring_closed, no_threads, many_pools;
};

struct messages *messages_create(void)
{
    struct messages *messages = arena_allocate(&per_file, sizeof *messages);

    messages->by_name.arena = &per_file;
    messages->end = &messages->pools;
    messages->recent[0] = messages->recent[1] = "";
    return messages;
}

long pool_number(const char *name)
{
    char *end;
    long number =
        starts_with(name, "pool-") ? strtol(name + strlen("pool-"), &end, 10) : 0;

    return number > 0 && starts_with(end, "-thread") ? number : 0;
}

static struct logged_pool *logged(struct messages *messages, const char *kind,
                                  const char *name)
{
    struct logged_pool *pool = map_get(&messages->by_name, name);

    if (!pool) {
        pool = *messages->end = arena_allocate(&per_file, sizeof *pool);
        *pool = (struct logged_pool){.name = name, .kind = kind};
        messages->end = &pool->next;
        map_put(&messages->by_name, name, pool);
    }
    return pool;
}

static void record(struct sighting *worst, struct sighting seen)
{
    size_t count = worst->count + 1;

    if (count == 1 || seen.active > worst->active ||
        (seen.active == worst->active && seen.waiting > worst->waiting))
        *worst = seen;
    worst->count = count;
}

/* The word that ends at `end`. */
static const char *word_before(const char *line, const char *end)
{
    const char *start = end;

    while (start > line && end - start < LONGEST_NAME &&
           strchr(NAME_CHARACTERS, start[-1]))
        start--;
    return arena_copy(&per_file, start, (size_t)(end - start));
}

/* The line up to `end`, without any spaces there. */
static const char *line_start(const char *line, const char *end)
{
    while (end > line && end[-1] == ' ')
        end--;
    return arena_copy(&per_file, line, (size_t)(end - line));
}

static bool speaks_of_refusal(const char *line)
{
    static const char *const signs[] = {"eject", "efuse", "did not accept", "EXHAUSTED",
                                        "Exception"};

    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strstr(line, signs[i]))
            return true;
    return false;
}

/* Name@hash[Running, pool size = 8, active threads = 8, queued tasks = 16, ...]. A
 * program may also log that for information, so the rest of the line matters. */
static void read_brackets(struct messages *messages, const char *line, const char *open)
{
    struct sighting seen = {0, messages->held_at, number_after(open, "pool size ="),
                            number_after(open, "active threads ="),
                            number_after(open, "queued tasks =")};
    bool is_running = after_phrase(open, "[Running") != NULL;
    const char *name = word_before(line, open);
    const char *lead = line_start(line, open - strlen(name));
    bool is_bare = !strpbrk(lead, LETTERS DIGITS);
    bool is_folded = is_bare || ends_with("rejected from", lead);
    bool refused = speaks_of_refusal(line) || ends_with(lead, "ted from") ||
                   (is_bare && (!is_running || seen.active == seen.size)) ||
                   (is_folded && (speaks_of_refusal(messages->recent[0]) ||
                                  speaks_of_refusal(messages->recent[1])));

    if (!*name && is_bare)
        name = word_before(messages->recent[0], strchr(messages->recent[0], '\0'));

    struct logged_pool *pool =
        logged(messages, strstr(name, ".tomcat.") ? "tomcat" : "executor",
               strchr(name, '@') ? last_part(name, '.') : "ThreadPoolExecutor");
    record(!refused     ? &pool->status
           : is_running ? &pool->refused
                        : &pool->closed,
           seen);
}

/* The name before " - ". It may have spaces, if an exception shows where it starts. */
static const char *hikari_name(const struct messages *messages, const char *line,
                               const char *message)
{
    const char *lead = line_start(line, message);

    if (!*lead || equals(lead, "-")) {
        const char *before = messages->recent[0];

        before = line_start(before, strchr(before, '\0'));
        lead = *lead ? formatted("%s -", before) : before;
    }

    const char *dash = strrchr(lead, '-');
    if (!dash || dash == lead || dash[-1] != ' ' || strlen(dash) > 30)
        return "";
    lead = line_start(lead, dash);

    const char *colon = strrchr(lead, ':');
    if (colon && ends_with(line_start(lead, colon), "SQLTransientConnectionException"))
        return colon + 1 + strspn(colon + 1, " ");
    return word_before(lead, strchr(lead, '\0'));
}

/* "NAME - Connection is not available, ..." and "NAME - Pool stats (total=...)". */
static void read_hikari(struct messages *messages, const char *line,
                        const char *message, bool timed_out)
{
    const char *numbers = find_phrase(message, "(total=");
    const char *name = hikari_name(messages, line, message);
    struct sighting seen = {0, messages->held_at, UNKNOWN, UNKNOWN, UNKNOWN};
    struct logged_pool *pool =
        logged(messages, "connections", *name ? name : "HikariPool");

    if (numbers) {
        seen.size = number_after(numbers, "total=");
        seen.active = number_after(numbers, "active=");
        seen.waiting = number_after(numbers, "waiting=");
        record(&pool->status, seen);
    }
    if (timed_out)
        record(&pool->refused, seen);
}

/* The time-outs of database pools other than HikariCP, which do not name the pool. */
static void read_other_timeout(struct messages *messages, const char *line)
{
    static const struct {
        const char *phrase, *size, *active;
    } timeouts[] = {
        {"Pool empty. Unable to fetch a connection", "size:", "busy:"}, /* Tomcat's */
        {"GetConnectionTimeoutException: wait millis", "maxActive",
         ", active"},                                               /* Druid */
        {"pool error Timeout waiting for idle object", NULL, NULL}, /* DBCP */
        {"to checkout a Connection has timed out", NULL, NULL},     /* c3p0 */
    };

    for (size_t i = 0; i < sizeof timeouts / sizeof *timeouts; i++) {
        const char *found = strstr(line, timeouts[i].phrase);

        if (!found)
            continue;

        struct logged_pool *pool = logged(messages, "connections", "dataSource");
        struct sighting seen = {0, messages->held_at, UNKNOWN, UNKNOWN, UNKNOWN};
        if (timeouts[i].size) {
            seen.size = number_after(found, timeouts[i].size);
            seen.active = number_after(found, timeouts[i].active);
        }
        if (seen.size != UNKNOWN && seen.active == seen.size)
            record(&pool->status, seen);
        pool->had_room |= seen.active != UNKNOWN && seen.active < seen.size;
        record(&pool->refused, seen);
    }
}

static void read_held(struct messages *messages)
{
    const char *line = messages->held, *found;

    if (!line)
        return;
    messages->held = NULL;
    if ((found = find_pool_state(line)) != NULL)
        read_brackets(messages, line, found);
    else if ((found = find_phrase(line, HIKARI_TIMED_OUT)) != NULL)
        read_hikari(messages, line, found, true);
    else if ((found = find_phrase(line, "(total=")) != NULL &&
             find_phrase(found, ", idle="))
        read_hikari(messages, line, found, strstr(line, "Timeout failure") != NULL);
    else
        read_other_timeout(messages, line);
    if (strstr(line, "in active state did not accept task"))
        messages->spring_full = messages->held_at;
    else if (strstr(line, "in shutdown state did not accept task"))
        messages->spring_closed = messages->held_at;
    else if ((found = strstr(line, "nable to create n")) != NULL &&
             strstr(found, "native thread"))
        messages->no_threads = messages->held_at;
    if ((found = strstr(line, "pool-")) != NULL &&
        pool_number(found) >= HIGH_POOL_NUMBER)
        messages->many_pools = messages->held_at;
    messages->recent[1] = messages->recent[0];
    messages->recent[0] = line;
}

static bool starts_a_message(const char *line)
{
    const char *dash = strstr(line, " - ");

    return find_pool_state(line) || find_phrase(line, HIKARI_TIMED_OUT) ||
           (dash && strstr(dash, "(total="));
}

void messages_read_line(struct evidence *evidence, const char *line)
{
    struct messages *messages = evidence->messages;

    line += strspn(line, " \t>"); /* a reply quotes with > */
    if (messages->held && starts_a_message(line))
        read_held(messages); /* it was cut short */
    if (messages->held) {
        size_t size = strlen(messages->held) + strlen(line) + 2;
        char *joined = arena_allocate(&per_file, size);

        snprintf(joined, size, "%s %s", messages->held, line);
        messages->held = joined;
        messages->folds++;
    } else {
        messages->held = line;
        messages->held_at = evidence->place;
        messages->folds = 0;
    }
    if (messages->folds == MOST_FOLDS || !is_unfinished(messages->held))
        read_held(messages);
}

static void report_connections(struct evidence *evidence, const struct logged_pool *log,
                               struct pool *pool)
{
    struct sighting worst = log->status;
    bool all_in_use = worst.count && worst.size > 0 && worst.active >= worst.size;
    bool is_short =
        log->refused.count || (worst.waiting > 0 && (all_in_use || worst.size == 0));
    bool below_max = worst.count && (worst.size == 0 || (pool->max.value != UNKNOWN &&
                                                         worst.size < pool->max.value));

    if (worst.count)
        observed_state(pool, formatted("%s of %s connections in use, %s waiting",
                                       limit_text(worst.active), limit_text(worst.size),
                                       limit_text(worst.waiting)));
    if (!is_short)
        return;
    if (all_in_use && !below_max) {
        observed_limit(evidence, pool, &pool->max, worst.size, worst.place);
        assume(evidence->report,
               "A database pool with waiters and nothing idle is at its maximum.");
    }

    const char *detail = "", *change = CONNECTION_ADVICE;
    if (below_max || (log->had_room && !all_in_use)) {
        detail = " The pool has opened fewer than it may.";
        change = "Check that the database is up and accepts connections.";
    } else if (all_in_use) {
        detail =
            formatted(" All %ld were in use%s.", worst.size, where_set(&pool->max));
    } else if (worst.count && worst.active >= 0 && worst.active < worst.size / 2) {
        detail = " Yet most were idle whenever they were counted.";
        change = "Look for a burst that had passed, a pause of the JVM, or dead "
                 "connections that are slow to fail their check.";
    }

    struct finding *finding = finding_add(
        evidence->report, WAITING_FOR_CONNECTION, pool,
        log->refused.count ? log->refused.place : worst.place,
        formatted("%s%s",
                  log->refused.count ? "A request for a database connection timed out."
                                     : "Threads are waiting for a database connection.",
                  detail),
        change);
    if (!equals(change, CONNECTION_ADVICE))
        finding->passage = NULL; /* the book is about a pool that is too busy */
}

static void report_full(struct evidence *evidence, struct pool *pool,
                        struct sighting seen)
{
    /* The numbers are read after the refusal, by when idle workers may have woken. */
    bool is_whole = seen.active != UNKNOWN && seen.waiting != UNKNOWN;
    bool is_settled =
        is_whole && seen.size > 0 && seen.active >= seen.size - seen.size / 10;
    const char *meaning =
        is_whole ? "It had changed by the time these were read, as in a burst."
                 : "The message is cut short.";

    if (seen.size > 0)
        observed_limit(evidence, pool, &pool->max, seen.size, seen.place);
    if (is_settled) {
        observed_limit(evidence, pool, &pool->queue, seen.waiting, seen.place);
        meaning = formatted("Those are its maximum%s%s and its queue's capacity%s.",
                            where_set(&pool->max), pool->max.place.file ? "," : "",
                            where_set(&pool->queue));
    }
    finding_add(
        evidence->report, POOL_FULL, pool, seen.place,
        formatted("The pool is open and was full (%zu message%s): %s of %s threads "
                  "busy, %s tasks queued. %s",
                  seen.count, plural(seen.count), limit_text(seen.active),
                  limit_text(seen.size), limit_text(seen.waiting), meaning),
        "Take a thread dump to see what the workers wait for. Raise a limit only if "
        "what they call can bear it.");
}

static void report_closed(struct evidence *evidence, const struct pool *pool,
                          struct place place)
{
    finding_add(
        evidence->report, POOL_CLOSED, pool, place,
        "A task was refused because the pool had been shut down. This is not load.",
        "Find the call to shutdown or close: a deploy, or code that closes a shared "
        "pool.");
}

void messages_finish(struct evidence *evidence)
{
    struct messages *messages = evidence->messages;
    bool any_full = false, any_closed = false;

    read_held(messages);
    for (const struct logged_pool *log = messages->pools; log; log = log->next) {
        struct sighting first = log->refused.count  ? log->refused
                                : log->closed.count ? log->closed
                                                    : log->status;
        struct pool *pool =
            log->refused.count
                ? observed_by_limits(evidence, log->kind, first.size, first.waiting)
                : NULL;

        if (!pool)
            pool = observed_pool(evidence, log->kind, log->name, first.place);
        if (equals(log->kind, "connections")) {
            report_connections(evidence, log, pool);
            continue;
        }
        if (log->refused.count)
            report_full(evidence, pool, log->refused);
        if (log->closed.count)
            report_closed(evidence, pool, log->closed.place);
        if (!log->refused.count && !log->closed.count)
            observed_state(pool,
                           formatted("%s of %s threads busy, %s queued",
                                     limit_text(first.active), limit_text(first.size),
                                     limit_text(first.waiting)));
        any_full |= log->refused.count > 0;
        any_closed |= log->closed.count > 0;
    }
    if (messages->spring_closed.file && !any_closed)
        report_closed(evidence, NULL, messages->spring_closed);
    if (messages->spring_full.file && !any_full)
        finding_add(evidence->report, POOL_FULL, NULL, messages->spring_full,
                    "A pool was open and full.",
                    "Give the \"Caused by\" line too: it has the pool's limits.");
    if (messages->many_pools.file && !messages->no_threads.file)
        finding_add(evidence->report, POOL_LEAK, NULL, messages->many_pools,
                    "The number in this thread's name counts the pools that the JVM "
                    "has made. So many suggests one for each call.",
                    "Make the pool once and share it. A thread dump will show whether "
                    "the old ones are closed.");
    if (messages->no_threads.file)
        finding_add(evidence->report, POOL_LEAK, NULL, messages->no_threads,
                    "The JVM could not start a thread. The usual causes are pools that "
                    "are never closed, "
                    "and a pool with no maximum.",
                    "Take a thread dump to see which threads there are.");
}
