/* Chapter 3: every well-known default is unbounded somewhere, so none refuses work. */
#include "harness/harness.h"

#define experiment(title) printed_by("03-defaults", title)

TEST(boot_has_eight_threads_and_no_other_limit)
{
    assert_contains(experiment("Spring Boot's executor"),
                    "corePoolSize=8 maxPoolSize=2147483647 queueCapacity=2147483647 "
                    "threadNamePrefix=task-\n");
}

/* The columns are: threads, queued, refused. */
TEST(no_default_refuses_a_stalled_load)
{
    assert_contains(experiment("A stalled database"), "spring-simple 300 0 0\n"
                                                      "spring 1 299 0\n"
                                                      "spring-boot 8 292 0\n"
                                                      "jdk-fixed 8 292 0\n"
                                                      "jdk-cached 300 0 0\n"
                                                      "tomcat 200 100 0\n"
                                                      "tomcat-executor 200 100 0\n");
}

/* Of 1,200 tasks, 953 have finished and 8 are running. The other 239 are queued or
 * refused. The columns are: second, threads, finished, queued, refused. */
TEST(a_limit_turns_backlog_into_refusals_and_finishes_as_many)
{
    assert_contains(experiment("A little too much work"), " 120 8 953 239 0 ");
    assert_contains(experiment("The same work, with limits"), " 120 8 953 15 224 ");
}

int main(void)
{
    const struct CMUnitTest chapter_3[] = {
        WATCHED(boot_has_eight_threads_and_no_other_limit),
        WATCHED(no_default_refuses_a_stalled_load),
        WATCHED(a_limit_turns_backlog_into_refusals_and_finishes_as_many),
    };
    return cmocka_run_group_tests(chapter_3, NULL, NULL);
}
