/* Chapter 9: shutdown does not wait, so work is lost unless somebody does.
 * The rows read: sent, stopped, handed back, refused, vanished, time taken. */
#include "harness/harness.h"

#define experiment(title) printed_by("09-shutdown", title)

TEST(draining_saves_the_queue_only_if_you_wait)
{
    const char *table = experiment("Five endings");

    assert_contains(table, "drain without waiting 2 0 0 0 8 0 ms\n");
    assert_contains(table, "drain and wait 10 0 0 0 0 3500 ms\n");
    assert_contains(table, "deadline, then exit 6 0 0 0 4 2000 ms\n");
}

TEST(stopping_accounts_for_every_email)
{
    const char *table = experiment("Five endings");

    assert_contains(table, "drop 2 2 6 0 0 0 ms\n");
    assert_contains(table, "deadline, then stop 6 2 2 0 0 2000 ms\n");
}

TEST(a_task_that_ignores_the_request_prevents_termination)
{
    assert_contains(experiment("A task that does not listen"),
                    "shutdown-now 1 draining\n"
                    "a minute passes 1 draining\n"
                    "the mail server answers 0 terminated\n");
}

TEST(the_upstream_pool_must_terminate_before_the_next_is_closed)
{
    const char *table = experiment("Two pools");

    assert_contains(table, "close both, then wait 2 0 0 8 0 ");
    assert_contains(table, "close and wait in turn 10 0 0 0 0 ");
}

int main(void)
{
    const struct CMUnitTest chapter_9[] = {
        WATCHED(draining_saves_the_queue_only_if_you_wait),
        WATCHED(stopping_accounts_for_every_email),
        WATCHED(a_task_that_ignores_the_request_prevents_termination),
        WATCHED(the_upstream_pool_must_terminate_before_the_next_is_closed),
    };
    return cmocka_run_group_tests(chapter_9, NULL, NULL);
}
