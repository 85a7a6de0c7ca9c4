/* Chapter 10: tasks that wait for their own pool stop it, and neither an error nor a
 * thread-local finds its own way between threads. */
#include "harness/harness.h"

#define experiment(title) printed_by("10-results", title)

TEST(parents_that_hold_every_worker_starve_their_children)
{
    assert_contains(experiment("Three parents"), "running 0, queued 0, completed 6,");
    assert_contains(experiment("Four parents"), "running 4, queued 4, completed 0,");
}

TEST(neither_caller_runs_nor_a_high_maximum_helps_but_a_second_pool_does)
{
    assert_contains(experiment("Caller-runs"), "completed 0, found full 0\n");
    assert_contains(experiment("A high maximum"), "threads 4, running 4, queued 4,");
    assert_contains(experiment("A pool for each level"),
                    "running 0, queued 0, completed 4,");
}

TEST(a_future_says_how_its_task_ended)
{
    const char *endings = experiment("Six futures");

    assert_contains(endings, "pool full discarded\n");
    assert_contains(endings, "later ran: the whole report\n");
    assert_contains(endings, "in the queue cancelled\n");
    assert_contains(endings, "as it runs ran: stopped early\n");
    assert_contains(endings, "queued at shutdown_now handed back\n");
}

TEST(an_unread_error_is_counted_and_reaches_the_hook)
{
    assert_contains(experiment("A dropped future"), "failed 1, unread errors 1\n");
    assert_contains(experiment("A dropped future and a hook"), "error 402");
}

TEST(only_restoring_serves_both_the_task_and_the_caller)
{
    assert_contains(experiment("Context lost"), "worker sees nobody");
    assert_contains(experiment("Context leaked"),
                    "bob submits: task on a worker sees alice");
    assert_contains(experiment("Context cleared"), "then the caller sees nobody");
    assert_contains(experiment("Context restored"), "worker sees bob");
    assert_contains(experiment("Context restored"), "then the caller sees carol");
}

int main(void)
{
    const struct CMUnitTest chapter_10[] = {
        WATCHED(parents_that_hold_every_worker_starve_their_children),
        WATCHED(neither_caller_runs_nor_a_high_maximum_helps_but_a_second_pool_does),
        WATCHED(a_future_says_how_its_task_ended),
        WATCHED(an_unread_error_is_counted_and_reaches_the_hook),
        WATCHED(only_restoring_serves_both_the_task_and_the_caller),
    };
    return cmocka_run_group_tests(chapter_10, NULL, NULL);
}
