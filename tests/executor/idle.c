/* Waiting until a pool has nothing left to do, without shutting it down. */
#include "harness/pools.h"

TEST(the_wait_covers_running_and_queued_tasks)
{
    struct executor *pool = stage_create_pool(queue_first_pool(1, 1, 1));
    struct call wait = {.make = call_wait_idle, .pool = pool, .ms = EXECUTOR_FOREVER};
    struct job jobs[2] = {0};

    assert_ok(executor_wait_idle(pool, 0));
    jobs_submit(pool, jobs, 2);
    call_start(&wait);
    jobs_release(jobs, 1);
    stage_settle();
    assert_waiting(&wait);
    jobs_release(jobs, 2);
    stage_settle();
    assert_returned(&wait, EXECUTOR_OK);
    assert_stat(pool, state, EXECUTOR_OPEN);
    stage_destroy_pool(pool);
}

static void linger(void *gate, enum executor_outcome outcome)
{
    (void)outcome;
    gate_wait(gate);
}

TEST(a_worker_inside_done_is_waited_for)
{
    struct executor *pool = stage_create_pool(queue_first_pool(1, 1, 0));
    struct call timed = {.make = call_wait_idle, .pool = pool, .ms = 100};
    struct call patient = {.make = call_wait_idle, .pool = pool, .ms = 101};
    struct gate gate = {0};

    assert_ok(executor_submit(pool, do_nothing, &gate, linger));
    call_start(&timed);
    call_start(&patient);
    assert_load(pool, 1, 0, 0);
    stage_advance(100);
    assert_returned(&timed, EXECUTOR_TIMED_OUT);
    assert_waiting(&patient);
    gate_open(&gate);
    stage_settle();
    assert_returned(&patient, EXECUTOR_OK);
    stage_destroy_pool(pool);
}

TEST(a_worker_cannot_wait_for_its_own_pool)
{
    struct executor *pool = stage_create_pool(queue_first_pool(1, 1, 0));
    struct call wait = {.make = call_wait_idle, .pool = pool, .ms = EXECUTOR_FOREVER};

    call_from_worker(pool, &wait);
    assert_returned(&wait, EXECUTOR_WOULD_DEADLOCK);
    stage_destroy_pool(pool);
}

int main(void)
{
    const struct CMUnitTest idle[] = {
        WATCHED(the_wait_covers_running_and_queued_tasks),
        WATCHED(a_worker_inside_done_is_waited_for),
        WATCHED(a_worker_cannot_wait_for_its_own_pool),
    };
    return run_pool_tests(idle);
}
