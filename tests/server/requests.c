/* What the service answers, on the stage and with no sockets. */
#include "cli/settings.h"
#include "harness/harness.h"
#include "server/visitor.h"
#include "stage/stage.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

static struct venue *one_thread(size_t queue, enum executor_policy policy,
                                struct service_config service)
{
    struct executor_config pool = jdk_pool(1, 1, queue);

    pool.policy = policy;
    return venue_open(pool, service);
}

static struct venue *full_pool(struct service_config service)
{
    struct venue *venue = one_thread(0, EXECUTOR_ABORT, service);

    visit(venue, "GET /work?ms=60000");
    return venue;
}

static void assert_answer(const struct visitor *visitor, unsigned status,
                          const char *text)
{
    assert_true(visitor->finished);
    assert_int_equal(visitor->status, status);
    assert_contains(visitor->body, text);
}

/* Every test ends with the books balanced. */
static void close_balanced(struct venue *venue, uint64_t rejected, uint64_t gone)
{
    service_stop(venue->service);
    stage_settle();
    struct service_snapshot end = service_snapshot(venue->service);

    assert_int_equal(end.open_requests, 0);
    assert_int_equal(end.received, end.answered + gone);
    assert_int_equal(end.client_gone, gone);
    assert_int_equal(end.rejected, rejected);
    assert_int_equal(end.faults[FAULT_SATURATED] + end.streams_shed, rejected);
    venue_close(venue);
}

TEST(work_holds_a_thread_for_its_time)
{
    struct venue *venue = one_thread(0, EXECUTOR_ABORT, service_defaults());
    struct visitor *work = visit(venue, "GET /work?ms=500");

    venue_advance(venue, 499);
    assert_false(work->finished);
    assert_answer(visit(venue, "GET /work?ms=0"), 503, "SERVICE_SATURATED");
    assert_answer(visit(venue, "GET /healthz"), 200, "UP");
    venue_advance(venue, 1);
    assert_answer(work, 200, "\"heldMs\": 500, \"ranOn\": \"pool\"");
    close_balanced(venue, 1, 0);
}

TEST(bad_requests_get_their_faults_even_from_a_full_pool)
{
    const char *bad[] = {"GET /work",
                         "GET /work?ms=",
                         "GET /work?ms=-1",
                         "GET /work?ms=1.5",
                         "GET /work?ms=86400001",
                         "GET /work?ms=99999999999999999999999",
                         "GET /events?seconds=x",
                         "GET /events?seconds=86401"};
    struct venue *venue = full_pool(service_defaults());

    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_answer(visit(venue, bad[i]), 400, "BAD_PARAMETER");
    assert_answer(visit(venue, "GET /work?ms=86400000"), 503, "SERVICE_SATURATED");
    assert_answer(visit(venue, "GET /works"), 404, "NOT_FOUND");
    assert_answer(visit(venue, "POST /work?ms=1"), 405, "METHOD_NOT_ALLOWED");
    close_balanced(venue, 1, 0);
}

/* Bit N is set if some refusal said to wait N seconds. */
static unsigned delays_seen(struct service_config service)
{
    struct venue *venue = full_pool(service);
    unsigned seen = 0;

    for (int i = 0; i < 200; i++)
        seen |= 1U << visit(venue, "GET /work?ms=1")->retry_after_s;
    close_balanced(venue, 200, 0);
    return seen;
}

TEST(retry_after_covers_its_range_and_is_constant_without_jitter)
{
    struct service_config service = service_defaults();

    assert_int_equal(delays_seen(service), (1U << 11) - (1U << 5));
    service.retry_jitter_ms = 0;
    service.retry_after_ms = 1001;
    assert_int_equal(delays_seen(service), 1U << 2);
}

TEST(request_ids_are_uuids_that_follow_the_seed)
{
    struct service_config other = service_defaults();
    regex_t uuid;

    other.seed = 1;
    struct venue *venues[] = {full_pool(service_defaults()),
                              full_pool(service_defaults()), full_pool(other)};
    const char *first = visit(venues[0], "GET /x")->body;

    assert_string_equal(first, visit(venues[1], "GET /x")->body);
    assert_string_not_equal(first, visit(venues[1], "GET /x")->body);
    assert_string_not_equal(first, visit(venues[2], "GET /x")->body);
    regcomp(&uuid,
            "\"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}\"",
            REG_EXTENDED);
    assert_int_equal(regexec(&uuid, first, 0, NULL, 0), 0);
    regfree(&uuid);
    for (size_t i = 0; i < 3; i++)
        close_balanced(venues[i], 0, 0);
}

TEST(the_warning_comes_at_most_once_a_second)
{
    struct service_config service = service_defaults();
    char *log = NULL;
    size_t length = 0;

    service.log = open_memstream(&log, &length);
    struct venue *venue = full_pool(service);
    visit(venue, "GET /work?ms=1");
    venue_advance(venue, 999);
    visit(venue, "GET /work?ms=1");
    venue_advance(venue, 1);
    visit(venue, "GET /events");
    close_balanced(venue, 3, 0);
    fclose(service.log);
    assert_string_equal(log,
                        "warning: pool full, refused /work (1 refused in all)\n"
                        "warning: pool full, refused /events (3 refused in all)\n");
    free(log);
}

TEST(a_stream_sends_at_once_then_each_second_then_ends)
{
    struct venue *venue = one_thread(0, EXECUTOR_ABORT, service_defaults());
    struct visitor *stream = visit(venue, "GET /events?seconds=2");

    assert_int_equal(stream->events, 1);
    venue_advance(venue, 1999);
    assert_false(stream->finished);
    venue_advance(venue, 1);
    assert_string_equal(stream->body,
                        "data: {\"second\": 0}\n\n"
                        "data: {\"second\": 1}\n\n"
                        "event: end\ndata: {\"reason\": \"complete\"}\n\n");
    assert_answer(visit(venue, "GET /events?seconds=0"), 200, "complete");
    close_balanced(venue, 0, 0);
}

TEST(a_shed_stream_gets_only_a_retry_field)
{
    struct service_config service = service_defaults();

    service.shed_streams = true;
    struct venue *venue = full_pool(service);
    struct visitor *stream = visit(venue, "GET /events");
    char *rest = NULL;

    assert_answer(stream, 200, "retry: ");
    assert_string_equal(stream->content_type, EVENT_STREAM);
    assert_in_range(strtoul(stream->body + strlen("retry: "), &rest, 10), 5000, 10000);
    assert_string_equal(rest, "\n\n");
    assert_string_not_equal(stream->body, visit(venue, "GET /events")->body);
    assert_answer(visit(venue, "GET /work?ms=1"), 503, "SERVICE_SATURATED");
    close_balanced(venue, 3, 0);
}

TEST(the_time_out_runs_from_arrival)
{
    struct venue *venue = one_thread(1, EXECUTOR_ABORT, service_defaults());
    struct visitor *stream = visit(venue, "GET /events");

    venue_advance(venue, 1000);
    struct visitor *work = visit(venue, "GET /work?ms=1001");
    venue_advance(venue, 298999);
    assert_false(stream->finished);
    venue_advance(venue, 1);
    assert_answer(stream, 200, "\"reason\": \"timeout\"");
    venue_advance(venue, 1000);
    assert_answer(work, 503, "ASYNC_TIMEOUT");
    close_balanced(venue, 0, 0);
}

TEST(a_queued_request_can_leave_or_time_out)
{
    struct venue *venue = venue_open(jdk_pool(1, 1, 2), service_defaults());
    struct gate stuck = {0};

    executor_execute(venue->pool, wait_at_gate, &stuck);
    struct visitor *leaver = visit(venue, "GET /work?ms=1");
    venue_advance(venue, 2000);
    struct visitor *stayer = visit(venue, "GET /events");
    visitor_leave(leaver);
    assert_true(service_snapshot(venue->service).oldest_wait_seconds == 2);
    venue_advance(venue, 1000);
    assert_true(leaver->finished);
    assert_true(service_snapshot(venue->service).oldest_wait_seconds == 1);
    venue_advance(venue, 299000);
    assert_answer(stayer, 503, "ASYNC_TIMEOUT");
    gate_open(&stuck);
    stage_settle();
    assert_int_equal(service_snapshot(venue->service).wait_count, 0);
    close_balanced(venue, 0, 1);
}

TEST(a_client_that_leaves_frees_its_thread)
{
    struct venue *venue = one_thread(0, EXECUTOR_ABORT, service_defaults());

    visitor_leave(visit(venue, "GET /work?ms=60000"));
    visitor_leave(visit(venue, "GET /events"));
    assert_answer(visit(venue, "GET /work?ms=0"), 200, "heldMs");
    close_balanced(venue, 0, 2);
}

TEST(waits_fall_into_cumulative_buckets)
{
    struct venue *venue = one_thread(1, EXECUTOR_ABORT, service_defaults());

    visit(venue, "GET /work?ms=500");
    visit(venue, "GET /work?ms=0");
    venue_advance(venue, 500);
    struct service_snapshot after = service_snapshot(venue->service);

    for (size_t i = 0; i < WAIT_BUCKETS; i++)
        assert_int_equal(after.waits_within[i], wait_bounds[i] < 0.5 ? 1 : 2);
    assert_int_equal(after.wait_count, 2);
    assert_true(after.wait_sum_seconds == 0.5 && after.oldest_wait_seconds == 0);
    close_balanced(venue, 0, 0);
}

TEST(every_policy_answers_what_it_drops)
{
    for (enum executor_policy policy = EXECUTOR_ABORT;
         policy <= EXECUTOR_DISCARD_OLDEST; policy++) {
        struct venue *venue = one_thread(1, policy, service_defaults());
        visit(venue, "GET /work?ms=1000");
        struct visitor *older = visit(venue, "GET /events");
        struct visitor *newer = visit(venue, "GET /events");

        assert_answer(policy == EXECUTOR_DISCARD_OLDEST ? older : newer, 503,
                      "SERVICE_SATURATED");
        service_drain(venue->service);
        assert_answer(visit(venue, "GET /work?ms=0"), 503, "SHUTTING_DOWN");
        close_balanced(venue, 1, 0);
    }
}

TEST(caller_runs_runs_work_on_the_caller)
{
    struct venue *venue = one_thread(0, EXECUTOR_CALLER_RUNS, service_defaults());

    visit(venue, "GET /events");
    assert_answer(visit(venue, "GET /work?ms=0"), 200, "\"ranOn\": \"caller\"");
    close_balanced(venue, 0, 0);
}

TEST(a_drain_ends_streams_and_a_stop_ends_the_rest)
{
    struct venue *venue = venue_open(jdk_pool(2, 2, 9), service_defaults());
    struct visitor *stream = visit(venue, "GET /events");
    struct visitor *quick = visit(venue, "GET /work?ms=100");
    struct visitor *slow[3];

    for (size_t i = 0; i < 3; i++)
        slow[i] = visit(venue, "GET /work?ms=60000");
    struct visitor *queued_stream = visit(venue, "GET /events");
    service_drain(venue->service);
    venue_advance(venue, 0);
    assert_answer(stream, 200, "\"reason\": \"shutdown\"");
    assert_answer(queued_stream, 503, "SHUTTING_DOWN");
    assert_answer(visit(venue, "GET /healthz"), 503, "SHUTTING_DOWN");
    venue_advance(venue, 100);
    assert_answer(quick, 200, "heldMs");

    struct leftovers left = service_stop(venue->service);
    stage_settle();
    assert_int_equal(left.running, 2);
    assert_int_equal(left.queued, 1);
    for (size_t i = 0; i < 3; i++)
        assert_answer(slow[i], 503, "SHUTTING_DOWN");
    close_balanced(venue, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WATCHED(work_holds_a_thread_for_its_time),
        WATCHED(bad_requests_get_their_faults_even_from_a_full_pool),
        WATCHED(retry_after_covers_its_range_and_is_constant_without_jitter),
        WATCHED(request_ids_are_uuids_that_follow_the_seed),
        WATCHED(the_warning_comes_at_most_once_a_second),
        WATCHED(a_stream_sends_at_once_then_each_second_then_ends),
        WATCHED(a_shed_stream_gets_only_a_retry_field),
        WATCHED(the_time_out_runs_from_arrival),
        WATCHED(a_queued_request_can_leave_or_time_out),
        WATCHED(a_client_that_leaves_frees_its_thread),
        WATCHED(waits_fall_into_cumulative_buckets),
        WATCHED(every_policy_answers_what_it_drops),
        WATCHED(caller_runs_runs_work_on_the_caller),
        WATCHED(a_drain_ends_streams_and_a_stop_ends_the_rest),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
