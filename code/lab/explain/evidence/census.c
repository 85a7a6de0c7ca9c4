#include "census.h"
#include "lab/explain/strutil.h"
#include "messages.h"
#include "observed.h"

enum {
    TOMCAT_SPARE = 10, /* fewer of its threads are only part of a dump */
    MANY_POOLS = 50,   /* alive at once, with the same kind of name */
};

struct tally {
    size_t threads, doing[ACTIVITY_COUNT];
    size_t first_threads; /* those numbered 1: each is a pool of its own */
    size_t callers;       /* those running a task that another pool refused */
    struct place first_caller;
    const struct thread *first[ACTIVITY_COUNT];
    const struct map *holders; /* of the locks in its dump */
};

/* The threads whose names differ only in the number at the end. */
struct group {
    struct group *next;
    const char *name;
    struct place place;
    size_t dump; /* the one that `now` is for */
    struct tally now, worst;
    bool is_pool, is_tomcat, is_scheduler, is_virtual;
};

struct census {
    struct map by_name;
    struct map *holders; /* of the locks in the current dump */
    struct group *groups, **end;
    size_t dumps, threads; /* those finished, and the threads in the current one */
    size_t numbered_pools, most_numbered_pools;
    long highest_number;
    struct place highest, deadlock, carrier, fork_join_worker;
    bool has_virtual_support, lists_virtual;
};

struct census *census_create(void)
{
    struct census *census = arena_allocate(&per_file, sizeof *census);

    census->by_name.arena = &per_file;
    census->end = &census->groups;
    census_next_dump(census);
    return census;
}

static struct thread *copy_of(const struct thread *thread)
{
    return memcpy(arena_allocate(&per_file, sizeof *thread), thread, sizeof *thread);
}

static size_t waiting(const struct tally *tally)
{
    return tally->doing[ON_CONNECTION] + tally->doing[ON_FUTURE] +
           tally->doing[ON_LOCK] + tally->doing[ON_SIGNAL] + tally->doing[ON_SOCKET];
}

static void keep_worst(struct group *group)
{
    size_t now = waiting(&group->now), worst = waiting(&group->worst);

    if (now > worst || (now == worst && group->now.threads > group->worst.threads))
        group->worst = group->now;
    group->now = (struct tally){0};
}

static struct group *group_for(struct census *census, const struct thread *thread,
                               bool *is_first)
{
    const char *full = thread->name, *end = strchr(full, '\0');

    while (end > full && strchr(DIGITS, end[-1]))
        end--;
    *is_first = equals(end, "1");
    while (end > full && strchr("-_# ", end[-1]))
        end--;

    const char *name =
        end > full ? arena_copy(&per_file, full, (size_t)(end - full)) : "(unnamed)";
    struct group *group = map_get(&census->by_name, name);
    if (!group) {
        group = *census->end = arena_allocate(&per_file, sizeof *group);
        *group = (struct group){.name = name, .place = thread->place};
        census->end = &group->next;
        map_put(&census->by_name, name, group);
    }
    if (group->dump != census->dumps)
        keep_worst(group);
    group->dump = census->dumps;
    return group;
}

void census_count(struct census *census, const struct thread *thread)
{
    bool is_first;
    struct group *group = group_for(census, thread, &is_first);
    enum activity activity = stack_activity(&thread->stack);
    long number = pool_number(group->name);

    census->threads++;
    census->numbered_pools += number && group->now.threads == 0;
    if (number > census->highest_number) {
        census->highest_number = number;
        census->highest = thread->place;
    }
    group->now.threads++;
    group->now.first_threads += is_first && thread->stack.is_worker;
    if (group->now.doing[activity]++ == 0)
        group->now.first[activity] = copy_of(thread);
    if (thread->stack.runs_refused_task && group->now.callers++ == 0)
        group->now.first_caller = thread->place;
    group->now.holders = census->holders;
    group->is_pool |= thread->stack.is_worker || thread->is_virtual || number;

    /* A pasted stack is often cut off above the pool's own frames. */
    group->is_pool |=
        !equals(group->name, thread->name) && !equals(group->name, "Thread") &&
        waiting(&group->now) > (activity >= ON_LOCK && activity <= ON_SOCKET);
    group->is_tomcat |=
        thread->stack.is_tomcat ||
        ((starts_with(group->name, "http") || starts_with(group->name, "ajp-")) &&
         ends_with(group->name, "-exec"));
    group->is_scheduler |= thread->stack.is_scheduler;
    group->is_virtual |= thread->is_virtual;

    census->lists_virtual |= thread->lists_virtual;
    census->has_virtual_support |= starts_with(thread->name, "VirtualThread-un");
    if (thread->stack.is_carrier)
        census->carrier = thread->place;
    if (starts_with(thread->name, "ForkJoinPool-") && !census->fork_join_worker.file)
        census->fork_join_worker = thread->place;
}

void census_hold(struct census *census, const struct thread *holder, const char *lock)
{
    map_put(census->holders, lock, copy_of(holder));
}

void census_deadlock(struct census *census, struct place place)
{
    census->deadlock = place;
}

void census_next_dump(struct census *census)
{
    if (census->numbered_pools > census->most_numbered_pools)
        census->most_numbered_pools = census->numbered_pools;
    census->dumps += census->threads > 0;
    census->threads = census->numbered_pools = 0;
    census->holders = arena_allocate(&per_file, sizeof *census->holders);
    census->holders->arena = &per_file;
}

static const char *describe(const struct tally *tally)
{
    const char *text =
        formatted("%zu thread%s", tally->threads, tally->threads == 1 ? "" : "s");
    char separator = ':';

    for (size_t i = 0; i < ACTIVITY_COUNT; i++) {
        if (tally->doing[i]) {
            text = formatted("%s%c %zu %s", text, separator, tally->doing[i],
                             activity_names[i]);
            separator = ',';
        }
    }
    return text;
}

/* Where the first thread of that activity is, and who holds the lock that it wants. */
static const char *whereabouts(const struct tally *tally, enum activity activity)
{
    const struct thread *first = tally->first[activity];
    const struct thread *holder =
        first->awaited ? map_get(tally->holders, first->awaited) : NULL;

    return formatted("%s%s",
                     first->stack.caller && activity != ON_CONNECTION
                         ? formatted(" The first is in %.200s.", first->stack.caller)
                         : "",
                     holder ? formatted(" Its lock is held by %.200s, at line %zu.",
                                        holder->name, holder->place.line)
                            : "");
}

/* Returns whether it found anything. */
static bool report_waits(struct evidence *evidence, const struct group *group,
                         const struct pool *pool)
{
    static const struct {
        enum code code;
        const char *change;
    } waits[] = {
        [ON_CONNECTION] = {WAITING_FOR_CONNECTION, CONNECTION_ADVICE},
        [ON_FUTURE] =
            {WAITING_FOR_FUTURE,
             "If the tasks that they wait for are queued in this same pool, it cannot "
             "recover: give those a pool of their own. Otherwise look at the pool that "
             "runs them."},
        [ON_LOCK] = {THREADS_BLOCKED,
                     "See what the thread that holds the lock is waiting for."},
        [ON_SIGNAL] = {THREADS_BLOCKED,
                       "See what the threads that should release them are doing, and "
                       "give this wait a time-out."},
        [ON_SOCKET] =
            {THREADS_BLOCKED,
             "If they stay so, the other end is slow: read the stack to see which "
             "call it is, and give that call a time-out."},
    };
    const struct tally *tally = &group->worst;
    bool found = false;

    for (size_t i = ON_CONNECTION; i <= ON_SOCKET; i++) {
        /* Some waiting is what threads are for. It matters once none is left idle. */
        bool is_most = tally->doing[IDLE] == 0 && tally->doing[i] * 2 >= tally->threads;
        bool matters = i == ON_CONNECTION ||
                       (pool && is_most && (i == ON_FUTURE || tally->threads > 1));

        if (!tally->doing[i] || !matters)
            continue;
        found = true;
        finding_add(evidence->report, waits[i].code, pool, tally->first[i]->place,
                    formatted("Of the threads named %.200s, %zu of %zu are %s.%s",
                              group->name, tally->doing[i], tally->threads,
                              activity_names[i], whereabouts(tally, (enum activity)i)),
                    waits[i].change);
    }
    return found;
}

/* A dump does not show a pool's maximum, but Tomcat grows before it queues. */
static void report_if_full(struct evidence *evidence, const struct group *group,
                           const struct pool *pool)
{
    const struct tally *tally = &group->worst;
    bool is_whole = pool->max.value > 1
                        ? tally->threads == (size_t)pool->max.value
                        : equals(pool->kind, "tomcat") && !pool->virtual_threads &&
                              tally->threads >= TOMCAT_SPARE;

    if (is_whole && !tally->doing[IDLE] && tally->doing[OTHER_WORK])
        finding_add(evidence->report, POOL_FULL, pool, tally->first[OTHER_WORK]->place,
                    formatted("None of the %zu threads named %.200s is idle.%s",
                              tally->threads, group->name,
                              whereabouts(tally, OTHER_WORK)),
                    "Take a second dump. If they are in the same call, that is what is "
                    "slow.");
}

static void report_leak(struct evidence *evidence, const struct pool *pool,
                        struct place place, const char *sign)
{
    finding_add(
        evidence->report, POOL_LEAK, pool, place,
        formatted("%s That suggests a pool made for each call and never closed.", sign),
        "Make the pool once and share it, or close each one.");
}

/* Pools that the JVM, Tomcat and HikariCP keep for their own chores. */
static bool is_housekeeping(const char *name)
{
    return starts_with(name, "process reaper") || starts_with(name, "RMI ") ||
           starts_with(name, "VirtualThread-") || equals(name, "Catalina-utility") ||
           ends_with(name, "housekeeper") || ends_with(name, "connection adder") ||
           ends_with(name, "connection closer") || strstr(name, ":connection-") ||
           starts_with(name, "mysql-cj-");
}

static void report_group(struct evidence *evidence, const struct group *group)
{
    bool is_tomcat = group->is_tomcat && !group->is_scheduler;
    const char *kind = is_tomcat                           ? "tomcat"
                       : equals(group->name, "scheduling") ? "scheduler"
                                                           : "executor";
    struct pool *pool = group->is_pool || is_tomcat
                            ? observed_pool(evidence, kind, group->name, group->place)
                            : observed_find(evidence, kind, group->name);

    if (pool) {
        pool->virtual_threads |= group->is_virtual;
        observed_state(pool, describe(&group->worst));
    }
    if (!report_waits(evidence, group, pool) && pool)
        report_if_full(evidence, group, pool);
    if (group->worst.callers)
        finding_add(evidence->report, CALLER_RUNS, pool, group->worst.first_caller,
                    formatted("Of the threads named %.200s, %zu of %zu are running a "
                              "task that a full pool handed back.",
                              group->name, group->worst.callers, group->worst.threads),
                    "If they serve requests, replace that pool's CallerRunsPolicy with "
                    "a refusal.");
    if (group->worst.first_threads >= MANY_POOLS)
        report_leak(evidence, pool, group->place,
                    formatted("%zu threads are each number 1 in their pool.",
                              group->worst.first_threads));
}

void census_report(struct census *census, struct evidence *evidence)
{
    bool has_many = census->most_numbered_pools >= MANY_POOLS;

    for (struct group *group = census->groups; group; group = group->next) {
        keep_worst(group);
        evidence->report->recognised |=
            group->worst.threads > group->worst.doing[NO_STACK];
        if (is_housekeeping(group->name))
            continue;
        if (!has_many || !pool_number(group->name) || waiting(&group->worst))
            report_group(evidence,
                         group); /* thousands of idle pools would hide the rest */
    }
    if (has_many || census->highest_number >= HIGH_POOL_NUMBER)
        report_leak(evidence, NULL, census->highest,
                    formatted("Thread names reach pool-%ld, and the dump has threads "
                              "of %zu such pool%s.",
                              census->highest_number, census->most_numbered_pools,
                              census->most_numbered_pools == 1 ? "" : "s"));
    if (census->deadlock.file)
        finding_add(evidence->report, DEADLOCK, NULL, census->deadlock,
                    "The JVM found threads that each hold a lock that another needs.",
                    "Restart the service, and make those threads take their locks in "
                    "one order.");
    if (!census->carrier.file && census->has_virtual_support)
        census->carrier = census->fork_join_worker;
    if (census->carrier.file && !census->lists_virtual)
        finding_add(evidence->report, VIRTUAL_THREADS_HIDDEN, NULL, census->carrier,
                    "This JVM uses virtual threads, and this kind of dump leaves out "
                    "those that are waiting.",
                    "Take another with jcmd PID Thread.dump_to_file FILE.");
    if (census->dumps > 1)
        assume(
            evidence->report,
            formatted(
                "%s holds %zu dumps. Each pool is shown when most of it was waiting.",
                evidence->place.file, census->dumps));
}
