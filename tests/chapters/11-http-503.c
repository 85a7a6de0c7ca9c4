/* Chapter 11: a full or closing pool gives every client an answer that it can act on.
 */
#include "cli/settings.h"
#include "harness/harness.h"
#include "server/fake_client.h"

#include <string.h>

#define experiment(title) printed_by("11-http-503", title)

TEST(a_full_pool_answers_503_with_a_code_and_a_delay)
{
    const char *answer = experiment("A full pool");

    assert_contains(answer, "503 application/json, Retry-After: ");
    assert_contains(answer, "\"code\": \"SERVICE_SATURATED\"");
}

TEST(only_caller_runs_holds_up_the_health_check)
{
    const char *table = experiment("A health check behind one request too many");

    assert_contains(table, "abort 503 after 0 ms 200 after 0 ms\n");
    assert_contains(table, "discard 503 after 0 ms 200 after 0 ms\n");
    assert_contains(table, "caller-runs 200 after 30000 ms 200 after 30000 ms\n");
}

TEST(a_constant_delay_brings_the_crowd_back_whole)
{
    const char *table = experiment("A crowd comes back");

    assert_contains(table, "\n 5 100 20 ");
    assert_contains(table, "\n 10 80 20 ");
    assert_contains(table, "total 300 60 220 120\n");
}

/* So the chapter's result does not hang on one lucky seed. */
TEST(jitter_spreads_a_crowd_over_six_seconds_whatever_the_seed)
{
    struct service_config service = service_defaults();

    for (service.seed = 1; service.seed <= 20; service.seed++) {
        struct fake_server *server = fake_server_open(jdk_pool(1, 1, 0), service);
        size_t told[11] = {0};

        fake_request(server, "GET /events");
        for (int client = 0; client < 100; client++) {
            int64_t delay = fake_request(server, "GET /work?ms=1")->retry_after_s;

            assert_in_range(delay, 5, 10);
            told[delay]++;
        }
        for (size_t delay = 5; delay <= 10; delay++)
            assert_in_range(told[delay], 5, 33);
        fake_server_close(server);
    }
}

TEST(a_shed_stream_is_a_200_with_a_delay_and_no_event)
{
    const char *answer = experiment("A stream is shed");

    assert_contains(answer, "200 text/event-stream\nretry: ");
    assert_null(strstr(answer, "data:"));
}

TEST(a_stop_ends_streams_at_once_and_work_at_the_deadline)
{
    const char *table = experiment("Stopping");

    assert_contains(table, "an open stream 0 s 200 reason: shutdown\n");
    assert_contains(table, "a new request 0 s 503 code: SHUTTING_DOWN\n");
    assert_contains(table, "10 s of work to go 10 s 200 ");
    assert_contains(table, "60 s of work to go 30 s 503 code: SHUTTING_DOWN\n");
    assert_contains(table, "cut short: 1 running, 0 queued\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WATCHED(a_full_pool_answers_503_with_a_code_and_a_delay),
        WATCHED(only_caller_runs_holds_up_the_health_check),
        WATCHED(a_constant_delay_brings_the_crowd_back_whole),
        WATCHED(jitter_spreads_a_crowd_over_six_seconds_whatever_the_seed),
        WATCHED(a_shed_stream_is_a_200_with_a_delay_and_no_event),
        WATCHED(a_stop_ends_streams_at_once_and_work_at_the_deadline),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
