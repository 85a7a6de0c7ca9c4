#include "database.h"
#include "folded.h"
#include "lab/explain/strutil.h"
#include "observed.h"

#include <stdio.h>
#include <stdlib.h>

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

static void state_max(struct logged_pool *pool, long max, struct place place)
{
    if (max > 0 && max != pool->stated_max.value)
        pool->stated_max = (struct limit){max, .place = place};
}

/* HikariCP also counts as waiting a thread that is about to take an idle connection. */
static bool has_waiters(struct sighting seen)
{
    return seen.waiting > 0 && seen.active != UNKNOWN && seen.size != UNKNOWN &&
           seen.waiting > seen.size - seen.active;
}

/* "NAME - Connection is not available, ..." and "NAME - Pool stats (total=...)". Newer
 * versions write total=OPEN/MAXIMUM. */
static void read_hikari(struct messages *messages, const char *line,
                        const char *message, bool timed_out)
{
    const char *numbers = find_phrase(message, "(total=");
    const char *name = hikari_name(messages, line, message);
    struct sighting seen = {0, messages->held_at, UNKNOWN, UNKNOWN, UNKNOWN};
    struct logged_pool *pool =
        logged_pool_for(messages, "connections", *name ? name : "HikariPool");

    if (numbers) {
        char before_max[32];

        seen.size = number_after(numbers, "total=");
        seen.active = number_after(numbers, "active=");
        seen.waiting = number_after(numbers, "waiting=");
        snprintf(before_max, sizeof before_max, "total=%ld/", seen.size);
        state_max(pool, number_after(numbers, before_max), seen.place);
        if (seen.size > pool->largest)
            pool->largest = seen.size;

        /* A moment of shortage says more than a busier one with no waiting. */
        bool is_short = timed_out || has_waiters(seen);
        if (is_short && !pool->was_short)
            pool->status.count = 0;
        pool->was_short |= is_short;
        if (is_short || !pool->was_short)
            record_sighting(&pool->status, seen);
    }
    if (timed_out)
        record_sighting(&pool->refused, seen);
}

/* At start-up, "NAME - configuration:" and then a line for each setting. */
static void read_hikari_setting(struct messages *messages, const char *line)
{
    const char *found = strstr(line, " - configuration:");

    if (found)
        messages->starting = word_before(line, found);
    found = strstr(line, "maximumPoolSize..");
    if (!found)
        return;
    found += strlen("maximumPoolSize");

    long max = strtol(found + strspn(found, "."), NULL, 10);
    if (max > 0 && max <= UNBOUNDED)
        state_max(
            logged_pool_for(messages, "connections",
                            messages->starting ? messages->starting : "HikariPool"),
            max, messages->held_at);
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

        struct logged_pool *pool =
            logged_pool_for(messages, "connections", "dataSource");
        struct sighting seen = {0, messages->held_at, UNKNOWN, UNKNOWN, UNKNOWN};
        if (timeouts[i].size) {
            seen.size = number_after(found, timeouts[i].size);
            seen.active = number_after(found, timeouts[i].active);
        }
        if (seen.size != UNKNOWN && seen.active == seen.size)
            record_sighting(&pool->status, seen);
        pool->had_room |= seen.active != UNKNOWN && seen.active < seen.size;
        record_sighting(&pool->refused, seen);
    }
}

void database_read_line(struct messages *messages, const char *line)
{
    const char *found = find_phrase(line, HIKARI_TIMED_OUT);

    if (found)
        read_hikari(messages, line, found, true);
    else if ((found = find_phrase(line, "(total=")) != NULL &&
             find_phrase(found, ", idle="))
        read_hikari(messages, line, found, strstr(line, "Timeout failure") != NULL);
    else
        read_other_timeout(messages, line);
    read_hikari_setting(messages, line);
}

static void report_shortage(struct evidence *evidence, const struct logged_pool *log,
                            struct pool *pool)
{
    struct sighting worst = log->status;
    bool all_in_use = worst.count && worst.size > 0 && worst.active >= worst.size;
    bool is_short = log->refused.count || has_waiters(worst);
    bool below_max = worst.count && worst.size != UNKNOWN &&
                     (worst.size == 0 || worst.size < pool->max.value);

    if (worst.count)
        observed_state(pool, formatted("%s of %s connections in use, %s waiting",
                                       limit_text(worst.active), limit_text(worst.size),
                                       limit_text(worst.waiting)));
    if (!is_short)
        return;
    if (all_in_use && !below_max && worst.size >= log->largest &&
        worst.size != log->stated_max.value) {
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

/* A restart may change the maximum, so one stated later does not explain a shortage. */
void database_report(struct evidence *evidence, const struct logged_pool *log,
                     struct pool *pool)
{
    struct limit max = log->stated_max;

    if (max.value && max.place.line <= log->status.place.line)
        observed_limit(evidence, pool, &pool->max, max.value, max.place);
    report_shortage(evidence, log, pool);
    if (max.value)
        observed_limit(evidence, pool, &pool->max, max.value, max.place);
}
