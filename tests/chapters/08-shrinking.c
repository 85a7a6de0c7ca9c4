/* Chapter 8: under a trickle of work, wake order decides whether a pool shrinks. */
#include "harness/harness.h"

#include <stdio.h>

#define experiment(title) printed_by("08-shrinking", title)

TEST(threads_leave_at_the_keep_alive_and_not_before)
{
    assert_contains(experiment("Silence after a burst"),
                    "59 s 8 8\n 60 s 2 0\n 3600 s 2 0\none task 2 1\n");
}

TEST(the_same_trickle_keeps_eight_threads_or_one)
{
    assert_contains(experiment("Wake the longest idle"), "98 | | | | | # | | 8\n");
    assert_contains(experiment("Wake the most recently idle"),
                    "63 . . . . . . . # 1\n");
}

TEST(fifo_keeps_rate_times_keep_alive_and_the_library_keeps_one)
{
    const char *table = experiment("Threads left after five minutes");
    const int gaps[] = {7, 11, 16, 25, 45};

    for (size_t i = 0; i < sizeof gaps / sizeof *gaps; i++) {
        char row[64];

        snprintf(row, sizeof row, " %d s %d 1 1\n", gaps[i], 60 / gaps[i]);
        assert_contains(table, row);
    }
}

TEST(only_core_starts_threads_and_lower_limits_wait_for_tasks)
{
    const char *table = experiment("Resizing a busy pool");

    assert_contains(table, "raise max 2 8 2 2 6\n");
    assert_contains(table, "raise core 6 8 6 6 2\n");
    assert_contains(table, "lower both 2 4 6 6 2\n");
    assert_contains(table, "two tasks finish 2 4 4 4 2\n");
    assert_contains(table, "the keep-alive passes 2 4 2 0 0\n");
}

int main(void)
{
    const struct CMUnitTest chapter_8[] = {
        WATCHED(threads_leave_at_the_keep_alive_and_not_before),
        WATCHED(the_same_trickle_keeps_eight_threads_or_one),
        WATCHED(fifo_keeps_rate_times_keep_alive_and_the_library_keeps_one),
        WATCHED(only_core_starts_threads_and_lower_limits_wait_for_tasks),
    };
    return cmocka_run_group_tests(chapter_8, NULL, NULL);
}
