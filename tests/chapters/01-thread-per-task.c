/* Chapter 1: with a thread per task, only the machine limits the thread count. */
#include "harness/harness.h"

#include <string.h>

#define experiment(title) printed_by("01-thread-per-task", title)

/* The columns are: submitted, finished, threads alive, threads started, refused. */
TEST(quick_tasks_need_few_threads_at_once_but_none_is_reused)
{
    assert_contains(experiment("A healthy database"), " 1000 995 5 1000 0\n");
}

TEST(a_thousand_slow_tasks_hold_a_thousand_threads)
{
    assert_contains(experiment("A slow database"), " 1000 0 1000 1000 0\n");
}

TEST(thread_creation_fails_with_little_memory_in_use_and_no_refusal)
{
    const char *output = experiment("The machine says no");

    if (strstr(output, "this build uses a sanitizer"))
        skip(); /* a sanitizer cannot run under the memory limit */
    assert_contains(output, "pthread_create failed: EAGAIN\n");
    assert_contains(output, "less than a tenth of the limit\n");
    assert_contains(output, "counts as refused: 0\n");
}

int main(void)
{
    const struct CMUnitTest chapter_1[] = {
        WATCHED(quick_tasks_need_few_threads_at_once_but_none_is_reused),
        WATCHED(a_thousand_slow_tasks_hold_a_thousand_threads),
        WATCHED(thread_creation_fails_with_little_memory_in_use_and_no_refusal),
    };
    return cmocka_run_group_tests(chapter_1, NULL, NULL);
}
