/* Chapter 7: each policy makes someone different pay for the same overload. */
#include "harness/harness.h"

#define experiment(title) printed_by("07-rejection", title)

static const char *with_options(const char *options)
{
    return output_of(run_command("07-rejection %s", options));
}

TEST(a_policy_either_turns_work_away_or_holds_the_caller)
{
    const char *table = experiment("One overload, six policies");

    assert_contains(table, "abort pool pool pool pool refused refused 0 ms\n");
    assert_contains(table, "caller-runs pool pool pool pool caller pool 1000 ms\n");
    assert_contains(table, "discard pool pool pool pool dropped dropped 0 ms\n");
    assert_contains(table, "discard-oldest pool pool dropped dropped pool pool 0 ms\n");
    assert_contains(table, "block pool pool pool pool pool pool 700 ms\n");
    assert_contains(table, "callback pool pool pool pool spare refused 0 ms\n");
}

TEST(caller_runs_overtakes_the_queue_and_block_does_not)
{
    assert_contains(experiment("Caller-runs, in milliseconds"),
                    "5 400 400 1400 400 1400 caller\n");
    assert_contains(experiment("Block, in milliseconds"),
                    "5 400 400 1000 2000 3000 pool\n");
}

TEST(caller_runs_stalls_an_event_loop_beside_an_empty_pool)
{
    const char *loops = experiment("An event loop meets a full pool");

    assert_contains(loops,
                    "abort an hour later: 0 tasks in the pool, the loop is free");
    assert_contains(loops,
                    "runs an hour later: 0 tasks in the pool, the loop is stuck");
}

TEST(after_shutdown_caller_runs_drops_the_job_and_reports_success)
{
    const char *table = experiment("After shutdown");

    assert_contains(table, "caller-runs success dropped\n");
    assert_contains(table, "abort an error refused\n");
    assert_contains(table, "block an error refused\n");
}

TEST(every_option_has_its_effect)
{
    assert_contains(with_options("--tasks 9"), "dropped 0, refused 5\n");
    assert_contains(with_options("--queue 3"), "dropped 0, refused 1\n");
    assert_contains(with_options("--max 4"), "ran on the pool 6,");
    assert_contains(with_options("--core 1"), "idle: 1\n");
    assert_contains(with_options("--reject caller-runs"), "on the caller 2,");
    assert_contains(with_options("--reject discard"), "dropped 2, refused 0\n");
    assert_contains(with_options("--reject discard-oldest"), "6 2 2 displaced 4\n");
    assert_contains(with_options("--max 4 --growth threads-first"), "3 3 0 new-thread");
    assert_contains(with_options("--prestart"), "threads at the start: 2\n");
    assert_contains(with_options("--keep-alive 5s --core-timeout"),
                    "5000 ms idle: 0\n");
    assert_contains(with_options("--preset tomcat"), "threads at the start: 10\n");
}

TEST(impossible_options_are_named)
{
    assert_bad_input(run_command("07-rejection --reject discard-oldest --queue 0"),
                     "needs a queue");
    assert_bad_input(run_command("07-rejection --reject block"), "expected abort");
}

int main(void)
{
    const struct CMUnitTest chapter_7[] = {
        WATCHED(a_policy_either_turns_work_away_or_holds_the_caller),
        WATCHED(caller_runs_overtakes_the_queue_and_block_does_not),
        WATCHED(caller_runs_stalls_an_event_loop_beside_an_empty_pool),
        WATCHED(after_shutdown_caller_runs_drops_the_job_and_reports_success),
        WATCHED(every_option_has_its_effect),
        WATCHED(impossible_options_are_named),
    };
    return cmocka_run_group_tests(chapter_7, NULL, NULL);
}
