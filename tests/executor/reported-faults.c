/* Faults that users have reported in other pools, where no other suite
 * already has the case. */
#include "harness/pools.h"

/* The job ends only once destroy sleeps with no deadline, so polling would hang. */
static bool park_and_free_the_job(void *job, struct executor_parker *parker,
                                  int64_t deadline)
{
    if (!executor_thread_name() && deadline == EXECUTOR_FOREVER)
        jobs_release(job, 1);
    return executor_system_clock().park(NULL, parker, deadline);
}

TEST(destroy_is_woken_by_the_last_task_and_does_not_poll)
{
    struct executor_config config = queue_first_pool(1, 1, 1);
    struct job job = {0};

    config.clock.park = park_and_free_the_job;
    config.clock.data = &job;
    struct executor *pool = plain_pool(config);
    jobs_submit(pool, &job, 1);
    assert_ok(executor_destroy(pool));
    assert_ended(&job, EXECUTOR_RAN);
}

int main(void)
{
    const struct CMUnitTest reported[] = {
        WATCHED(destroy_is_woken_by_the_last_task_and_does_not_poll),
    };

    return run_pool_tests(reported);
}
