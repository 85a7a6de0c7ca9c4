/* Chapter 6: Tomcat's order reaches max before it queues, and how Tomcat gets it. */
#include "harness/harness.h"

#define experiment(title) printed_by("06-tomcat-growth", title)

static const char *your_pool(const char *options)
{
    return output_of(run_command("06-tomcat-growth %s", options));
}

TEST(threads_first_reaches_max_before_anything_waits)
{
    assert_contains(experiment("No limit on the queue"),
                    "queue-first: threads 4, running 1-4, waiting 5-16, refused -\n"
                    "threads-first: threads 12, running 1-12, waiting 13-16,");
    assert_contains(experiment("Side by side"),
                    "running 1-2,5-6, waiting 3-4, refused 7\n"
                    "threads-first: threads 4, running 1-4, waiting 5-6, refused 7\n");
}

/* The last two columns are those of Tomcat 10.1.60 on the same seven tasks. */
TEST(the_small_pool_grows_and_queues_as_tomcat_does)
{
    assert_contains(experiment("What offer answers"),
                    " 1 1 2 2 thread free queued 2 0\n"
                    " 2 2 2 2 thread free queued 2 0\n"
                    " 3 3 2 3 can grow new thread 3 0\n"
                    " 4 4 3 3 can grow new thread 4 0\n"
                    " 5 5 4 1 at max queued 4 1\n"
                    " 6 6 4 1 at max queued 4 2\n"
                    " 7 7 4 1 at max rejected 4 2\n");
}

TEST(without_the_decrement_the_lightest_load_reaches_max)
{
    assert_contains(experiment("One task at a time"),
                    " 7 1 2 2 thread free queued 2 0\n");
    assert_contains(experiment("One task at a time, no decrement"),
                    " 7 7 6 1 at max queued 6 0\n");
}

TEST(force_saves_the_loser_of_the_race_for_the_last_thread)
{
    assert_contains(experiment("The race without force"),
                    "rejected threads 2, in queue 0\nA never ran\n");
    assert_contains(experiment("The race with force"),
                    "queued by force threads 2, in queue 1\nA ran\n");
}

TEST(force_strands_a_task_unless_it_checks_for_a_thread)
{
    assert_contains(experiment("A stranded task"),
                    "queued by force threads 0, in queue 1\nA is not running\n");
    assert_contains(experiment("A check after force"),
                    "queued by force threads 1, in queue 0\nA is running\n");
}

TEST(every_option_has_its_effect)
{
    assert_contains(your_pool("--core 1 --max 3 --queue 1 --tasks 5"),
                    "threads-first: threads 3, running 1-3, waiting 4, refused 5\n");
    assert_contains(your_pool("--growth queue-first"), "task | queue-first");
    assert_contains(your_pool("--preset tomcat"), " 1 | idle-thread 10 0 |");
    assert_contains(your_pool("--prestart"), " 1 | idle-thread 2 0 |");
    assert_contains(your_pool("--reject caller-runs"), " 7 | ran-on-caller 4 2 |");
    assert_contains(your_pool("--keep-alive 5s"), "after 5000 ms idle: threads 2\n");
    assert_contains(your_pool("--core-timeout"), "idle: threads 0\n");
    assert_bad_input(run_command("06-tomcat-growth --core 5"), "core is above max");
}

int main(void)
{
    const struct CMUnitTest chapter_6[] = {
        WATCHED(threads_first_reaches_max_before_anything_waits),
        WATCHED(the_small_pool_grows_and_queues_as_tomcat_does),
        WATCHED(without_the_decrement_the_lightest_load_reaches_max),
        WATCHED(force_saves_the_loser_of_the_race_for_the_last_thread),
        WATCHED(force_strands_a_task_unless_it_checks_for_a_thread),
        WATCHED(every_option_has_its_effect),
    };
    return cmocka_run_group_tests(chapter_6, NULL, NULL);
}
