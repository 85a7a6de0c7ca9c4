/* Chapter 5: long tasks want a hand-off, and bursts of short ones want a queue. */
#include "harness/harness.h"

static const char *with_options(const char *options, const char *title)
{
    return section_of(output_of(run_command("05-queue-or-hand-off %s", options)),
                      title);
}

static const char *experiment(const char *title)
{
    return with_options("", title);
}

static const char *your_streams(const char *options)
{
    return with_options(options, "Streams on your pool");
}

TEST(a_queued_stream_waits_for_an_earlier_one_to_end)
{
    const char *queued = experiment("Streams behind a queue");

    assert_contains(queued, " 9 80 300 600 220\n");
    assert_contains(queued, "refused 0, most threads 8\n");
    assert_contains(queued, "had to wait 12, longest wait 440 s\n");
}

TEST(a_hand_off_starts_a_stream_at_once_or_refuses_it)
{
    assert_contains(experiment("Streams handed off"),
                    "served 20, refused 0, most threads 20\nhad to wait 0,");
    assert_contains(experiment("Too many streams"),
                    "served 200, refused 50, most threads 200\nhad to wait 0,");
}

TEST(a_queue_absorbs_a_burst_at_a_price_set_by_the_length_of_a_task)
{
    assert_contains(experiment("A burst handed off"), "served 200, refused 100,");
    assert_contains(experiment("A burst behind a queue"),
                    "served 300, refused 0, most threads 8\n"
                    "had to wait 292, longest wait 0.74 s\n");
    assert_contains(experiment("A slow burst behind a queue"), "longest wait 74 s\n");
}

TEST(a_slot_is_free_by_the_time_done_is_called_but_not_before)
{
    const char *both = experiment("One task after another");

    assert_contains(both, "inside the task: task 1 finished, task 2 refused\n");
    assert_contains(both, "by done: task 1 finished, task 2 accepted\n");
}

TEST(every_option_has_its_effect)
{
    assert_contains(your_streams("--core 2 --max 3 --queue 4 --tasks 9"),
                    "served 7, refused 2, most threads 3\n");
    assert_contains(your_streams("--queue 300 --growth threads-first"),
                    "most threads 20\nhad to wait 0,");
    assert_contains(your_streams("--preset spring"), "most threads 1\n");
    assert_contains(your_streams("--prestart --keep-alive 5s"),
                    "beforehand: 8; after 5 s idle: 8\n");
    assert_contains(your_streams("--core-timeout"),
                    "beforehand: 0; after 60 s idle: 0\n");
    assert_contains(your_streams("--max 8 --reject discard"), "discarded 12,");
    assert_contains(your_streams("--max 8 --queue 1 --reject discard-oldest"),
                    "served 9, refused 0, discarded 11,");
    assert_bad_input(run_command("05-queue-or-hand-off --max 4"), "core is above max");
}

TEST(a_stream_that_runs_on_the_caller_holds_up_the_next)
{
    assert_contains(your_streams("--max 8 --reject caller-runs --tasks 10"),
                    "ran on the caller 1, most threads 8\n"
                    "had to wait 1, longest wait 290 s\n");
}

int main(void)
{
    const struct CMUnitTest chapter_5[] = {
        WATCHED(a_queued_stream_waits_for_an_earlier_one_to_end),
        WATCHED(a_hand_off_starts_a_stream_at_once_or_refuses_it),
        WATCHED(a_queue_absorbs_a_burst_at_a_price_set_by_the_length_of_a_task),
        WATCHED(a_slot_is_free_by_the_time_done_is_called_but_not_before),
        WATCHED(every_option_has_its_effect),
        WATCHED(a_stream_that_runs_on_the_caller_holds_up_the_next),
    };
    return cmocka_run_group_tests(chapter_5, NULL, NULL);
}
