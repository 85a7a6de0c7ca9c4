/* Promise 1: everything at once, and then an audit.
 *
 * Producers submit every kind of task, cancel some and wait for some; tasks submit
 * more; one thread resizes and watches; and part-way through, producers shut the pool
 * down. Each task has a ticket. Its fields are plain, so ThreadSanitizer also checks
 * that the pool orders a submit before its task, and a task before whoever hears of its
 * end. */
#include "stress.h"

#include <errno.h>

enum {
    TICKETS = 600,
    TASK_ERROR = 7,
};

enum kind {
    BARE,
    WITH_DONE,
    AWAITED,   /* a future, waited for */
    CANCELLED, /* a future, cancelled and then waited for */
    DROPPED,   /* a future, released at once */
    KIND_COUNT
};

struct ticket {
    enum kind kind;
    bool fails, has_child, naps;
    bool taken, too_late, ran_inline, stopped_in_time;
    unsigned runs, reports, captures, releases;
    enum executor_outcome outcome; /* if it was reported */
};

static struct storm {
    struct ticket tickets[TICKETS];
    size_t shutdown_at, shutdown_now_at; /* ticket numbers, perhaps beyond the last */
    bool resizing;
    atomic_size_t claimed, taken_over, handed_back, unread_errors;
    atomic_bool closed, over;
} storm;

static _Thread_local struct ticket *submitting;
static _Thread_local void *context;

static bool submit_next(void);

static void run(void *arg)
{
    struct ticket *ticket = arg;

    ticket->runs++;
    ticket->ran_inline = submitting == ticket;
    require(!settings.context.capture || context == ticket);
    if (ticket->ran_inline)
        return;
    task_enter(settings.max_threads);
    dither();
    if (ticket->has_child)
        submit_next();
    if (ticket->naps)
        require(executor_sleep(EXECUTOR_FOREVER) == EXECUTOR_STOPPED);
    task_leave();
}

static int call(void *arg, void **value)
{
    struct ticket *ticket = arg;

    run(ticket);
    *value = ticket;
    return ticket->fails ? TASK_ERROR : 0;
}

static void done(void *arg, enum executor_outcome outcome)
{
    struct ticket *ticket = arg;

    require(ticket->runs == (outcome == EXECUTOR_RAN));
    require(ticket->releases == ticket->captures);
    ticket->reports++;
    ticket->outcome = outcome;
}

static void receive(struct executor_task task, void *data)
{
    (void)data;
    require(task.run == run);
    done(task.arg, EXECUTOR_HANDED_BACK);
}

static enum executor_status run_or_refuse(struct executor_task task,
                                          enum executor_status why, void *data)
{
    (void)data;
    if (why == EXECUTOR_SHUT_DOWN || submitting->fails)
        return why;
    storm.taken_over++;
    task.run(task.arg);
    if (task.done)
        task.done(task.arg, EXECUTOR_RAN);
    return EXECUTOR_OK;
}

static void count_unread(int error, void *data)
{
    (void)data;
    require(error == TASK_ERROR);
    storm.unread_errors++;
}

static bool capture(void **captured, void *data)
{
    (void)data;
    submitting->captures++;
    *captured = context;
    return true;
}

static void *swap(void *next, void *data)
{
    void *previous = context;

    (void)data;
    context = next;
    return previous;
}

static void release(void *captured, void *data)
{
    (void)data;
    ((struct ticket *)captured)->releases++;
}

static void follow(struct ticket *ticket, struct executor_future *future)
{
    struct executor_result result;

    dither();
    if (ticket->kind == CANCELLED)
        ticket->stopped_in_time = executor_future_cancel(future);
    if (one_in(2) || executor_future_wait(future, 1, &result) == EXECUTOR_TIMED_OUT)
        require(executor_future_wait(future, EXECUTOR_FOREVER, &result) == EXECUTOR_OK);
    if (result.outcome == EXECUTOR_RAN)
        require(result.value == ticket && result.error == ticket->fails * TASK_ERROR);
    else
        require(result.value == NULL && result.error == ECANCELED);
    require(ticket->runs == (result.outcome == EXECUTOR_RAN));
    require(ticket->kind != CANCELLED || ticket->stopped_in_time == !ticket->runs);
    ticket->reports++;
    ticket->outcome = result.outcome;
}

static void submit(struct ticket *ticket)
{
    struct executor_future *future = NULL;
    void *outer = swap(ticket, NULL);

    ticket->too_late = atomic_load_explicit(&storm.closed, memory_order_acquire);
    submitting = ticket;
    enum executor_status status =
        ticket->kind >= AWAITED
            ? executor_call(pool, call, ticket, &future)
            : executor_submit(pool, run, ticket, ticket->kind == BARE ? NULL : done);
    submitting = NULL;
    require(swap(outer, NULL) == ticket);
    require(status == EXECUTOR_OK || status == EXECUTOR_SHUT_DOWN ||
            (status == EXECUTOR_FULL && !ticket->too_late));
    require(status != EXECUTOR_FULL || settings.policy != EXECUTOR_BLOCK ||
            settings.block_timeout_ms != EXECUTOR_FOREVER || executor_thread_name());
    ticket->taken = status == EXECUTOR_OK;
    if (future && ticket->kind != DROPPED)
        follow(ticket, future);
    executor_future_release(future);
}

/* Returns false when the tickets have run out. */
static bool submit_next(void)
{
    size_t number = atomic_fetch_add_explicit(&storm.claimed, 1, memory_order_relaxed);

    if (number >= TICKETS)
        return false;
    if (number == storm.shutdown_at)
        executor_shutdown(pool);
    if (number == storm.shutdown_now_at)
        storm.handed_back += executor_shutdown_now(pool, receive, NULL);
    if (number == storm.shutdown_at || number == storm.shutdown_now_at)
        storm.closed = true;

    struct ticket *ticket = &storm.tickets[number];
    if (executor_thread_name() && ticket->kind >= AWAITED) {
        ticket->kind = DROPPED; /* a worker must not wait for its own pool */
        ticket->naps = false;
    }
    submit(ticket);
    return true;
}

static void produce(void)
{
    while (submit_next())
        dither();
}

static void meddle(void)
{
    struct executor_stats stats = {0};

    while (!storm.over) {
        size_t max = 1 + pick(settings.max_threads);

        if (storm.resizing)
            must(executor_resize(pool, pick(max + 1), max));
        stats = checked_stats(stats);
        require(stats.peak_threads <= settings.max_threads);
        require(stats.running + stats.queued <=
                settings.max_threads + settings.queue_capacity);
        require(storm.resizing || stats.queued <= settings.queue_capacity);
        if (executor_wait_idle(pool, 1) == EXECUTOR_OK)
            require(checked_stats(stats).completed >= stats.completed + stats.running);
        executor_await(pool, 1);
        dither();
    }
}

static void audit_ticket(const struct ticket *ticket)
{
    require(ticket->runs <= (ticket->taken && !ticket->too_late));
    require(ticket->reports <= ticket->taken);
    if (ticket->kind != BARE && ticket->kind != DROPPED)
        require(ticket->reports == ticket->taken);
    if (ticket->reports)
        require(ticket->runs == (ticket->outcome == EXECUTOR_RAN));
    require(ticket->captures == (settings.context.capture != NULL));
    require(ticket->releases == ticket->captures);
}

/* Compares the tickets with the pool's totals. Returns the number of tasks that ran. */
static size_t audit(struct executor_stats stats)
{
    size_t taken = 0, ran = 0, ran_inline = 0, failed = 0, unread = 0;
    size_t heard[EXECUTOR_CANCELLED + 1] = {0};

    for (const struct ticket *each = storm.tickets; each < storm.tickets + TICKETS;
         each++) {
        bool has_error = each->runs && each->fails && each->kind >= AWAITED;

        audit_ticket(each);
        taken += each->taken;
        ran += each->runs;
        ran_inline += each->ran_inline;
        failed += has_error;
        unread += has_error && each->kind == DROPPED;
        heard[each->outcome] += each->reports;
    }
    require(stats.state == EXECUTOR_TERMINATED);
    require(stats.accepted == taken - storm.taken_over);
    require(stats.rejected == TICKETS - taken + storm.taken_over);
    require(stats.ran_on_caller == ran_inline - storm.taken_over);
    require(stats.handed_back == storm.handed_back);
    require(stats.handed_back >= heard[EXECUTOR_HANDED_BACK]);
    require(stats.discarded >= heard[EXECUTOR_DISCARDED]);
    /* A cancelled task counts as completed if a worker lived to skip it. */
    require(stats.completed >= ran - ran_inline);
    require(stats.completed <= ran - ran_inline + heard[EXECUTOR_CANCELLED]);
    require(stats.failed == failed);
    require(stats.unread_errors == unread && storm.unread_errors == unread);
    return ran;
}

static void plan_storm(void)
{
    size_t waiting_odds = one_in(2) ? 2 : 40; /* waiting keeps the queue short */

    storm = (struct storm){0};
    storm.shutdown_at = TICKETS / 3 + pick(TICKETS);
    storm.shutdown_now_at =
        one_in(3) ? storm.shutdown_at + pick(3) : TICKETS / 3 + pick(TICKETS);
    storm.resizing = one_in(2);
    for (struct ticket *each = storm.tickets; each < storm.tickets + TICKETS; each++) {
        do
            each->kind = (enum kind)pick(KIND_COUNT);
        while ((each->kind == AWAITED || each->kind == CANCELLED) &&
               !one_in(waiting_odds));
        each->fails = one_in(3);
        each->has_child = one_in(8);
        each->naps = each->kind == CANCELLED && one_in(2);
    }
}

size_t storm_round(void)
{
    struct executor_config config = random_config();
    struct crew producers, meddler;

    plan_storm();
    config.block_timeout_ms = one_in(2) ? EXECUTOR_FOREVER : (int64_t)pick(2);
    config.on_reject = run_or_refuse;
    config.on_unread_error = count_unread;
    if (one_in(2))
        config.context = (struct executor_context){capture, swap, release, NULL};
    pool_begin(config);
    crew_start(&meddler, 1, meddle);
    crew_start(&producers, 1 + pick(MOST_PRODUCERS), produce);
    crew_join(&producers);
    executor_shutdown(pool);
    require(executor_await(pool, EXECUTOR_FOREVER) == EXECUTOR_OK);
    storm.over = true;
    crew_join(&meddler);

    size_t ran = audit(checked_stats((struct executor_stats){0}));
    pool_end();
    return ran;
}
