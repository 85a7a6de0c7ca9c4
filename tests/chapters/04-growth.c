/* Chapter 4: a queue-first pool grows past core only when its queue is full. */
#include "harness/harness.h"

#define experiment(title) printed_by("04-growth", title)

TEST(an_unbounded_queue_holds_the_pool_at_core_whatever_max_is)
{
    assert_contains(experiment("No limit on the queue"), "distinct thread names: 4\n");
    assert_contains(experiment("A higher maximum"), "distinct thread names: 4\n");
    assert_contains(experiment("No core threads"), "distinct thread names: 1\n");
}

TEST(a_full_queue_lets_the_pool_reach_max)
{
    assert_contains(experiment("A queue of four"), "distinct thread names: 12\n");
    assert_contains(experiment("Half the load"), "distinct thread names: 4\n");
}

TEST(late_tasks_overtake_the_queue_and_the_seventeenth_is_refused)
{
    assert_contains(experiment("Task by task"),
                    "running 1-4,9-16, waiting 5-8, refused 17\n");
}

TEST(a_reader_can_try_other_numbers)
{
    assert_contains(run_command("04-growth --core 2 --queue 8").out,
                    "running 1-2,11-17, waiting 3-10, refused -\n");
    assert_contains(run_command("04-growth --core 3 --preset spring-boot").out,
                    "distinct thread names: 3\n");
}

TEST(bad_numbers_are_named)
{
    assert_bad_input(run_command("04-growth --core 13"), "core is above max");
    assert_bad_input(run_command("04-growth --queue -1"), "--queue -1: expected");
    assert_bad_input(run_command("04-growth --max 99999999999999999999"), "too large");
    assert_bad_input(run_command("04-growth --keep-alive 5"), "with its unit");
    assert_bad_input(run_command("04-growth --tasks 2001"), "from 1 to 2000");
    assert_bad_input(run_command("04-growth --core"), "--core: needs a value");
    assert_bad_input(run_command("04-growth --size 3"), "--size: unknown option");
}

int main(void)
{
    const struct CMUnitTest chapter_4[] = {
        WATCHED(an_unbounded_queue_holds_the_pool_at_core_whatever_max_is),
        WATCHED(a_full_queue_lets_the_pool_reach_max),
        WATCHED(late_tasks_overtake_the_queue_and_the_seventeenth_is_refused),
        WATCHED(a_reader_can_try_other_numbers),
        WATCHED(bad_numbers_are_named),
    };
    return cmocka_run_group_tests(chapter_4, NULL, NULL);
}
