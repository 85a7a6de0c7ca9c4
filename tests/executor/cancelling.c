/* Futures whose tasks are cancelled or handed back. */
#include "harness/futures.h"

TEST(shutdown_now_wakes_the_waiters_of_queued_tasks_only)
{
    struct executor *pool = stage_create_pool(queue_first_pool(1, 1, 1));
    struct executor *other = stage_create_pool(queue_first_pool(1, 1, 0));
    struct future_job tasks[2] = {0};

    future_jobs_submit(pool, tasks, 2);
    struct waiter on_running = waiter_for(&tasks[0], EXECUTOR_FOREVER);
    struct waiter on_queued = waiter_for(&tasks[1], EXECUTOR_FOREVER);
    call_from_worker(other, &on_running.call);
    call_start(&on_queued.call);
    assert_int_equal(executor_shutdown_now(pool, NULL, NULL), 1);
    executor_shutdown_now(other, NULL, NULL); /* asks the waiting task to stop */
    stage_settle();
    assert_returned(&on_queued.call, EXECUTOR_OK);
    assert_result(&tasks[1], EXECUTOR_HANDED_BACK);
    assert_waiting(&on_running.call);
    future_job_finish(&tasks[0]);
    assert_returned(&on_running.call, EXECUTOR_OK);
    assert_result(&tasks[0], EXECUTOR_RAN);
    stage_destroy_pool(other);
    future_jobs_end(pool, tasks, 2);
}

TEST(a_task_cancelled_in_the_queue_never_runs_but_keeps_its_place)
{
    struct executor *pool = stage_create_pool(queue_first_pool(1, 1, 1));
    struct future_job tasks[2] = {0};

    future_jobs_submit(pool, tasks, 2);
    struct waiter waiter = waiter_for(&tasks[1], EXECUTOR_FOREVER);
    call_start(&waiter.call);
    assert_true(executor_future_cancel(tasks[1].future));
    stage_settle();
    assert_returned(&waiter.call, EXECUTOR_OK);
    assert_result(&tasks[1], EXECUTOR_CANCELLED);
    assert_call_refused(pool, return_nothing, EXECUTOR_FULL);
    future_job_finish(&tasks[0]);
    assert_stat(pool, completed, 2);
    assert_true(executor_future_cancel(tasks[1].future));
    assert_result(&tasks[1], EXECUTOR_CANCELLED);
    assert_false(tasks[0].saw_stop);
    future_jobs_end(pool, tasks, 2);
}

TEST(a_running_task_is_asked_to_stop_and_the_next_is_not)
{
    struct executor *pool = stage_create_pool(queue_first_pool(1, 1, 1));
    struct future_job tasks[2] = {{.error = FAILURE}};
    struct call sleep = {.make = call_sleep, .ms = 10};

    future_jobs_submit(pool, tasks, 1);
    call_from_worker(pool, &sleep);
    assert_false(executor_future_cancel(tasks[0].future));
    assert_pending(&tasks[0]);
    future_job_finish(&tasks[0]);
    assert_true(tasks[0].saw_stop);
    future_jobs_submit(pool, &tasks[1], 1);
    stage_advance(10);
    assert_returned(&sleep, EXECUTOR_OK);
    assert_false(executor_future_cancel(tasks[0].future));
    assert_result(&tasks[0], EXECUTOR_RAN);
    future_job_finish(&tasks[1]);
    assert_false(tasks[1].saw_stop);
    future_jobs_end(pool, tasks, 2);
}

TEST(a_cancel_ends_that_tasks_sleep_and_no_other)
{
    struct executor *pool = stage_create_pool(queue_first_pool(2, 2, 0));
    struct future_job tasks[2] = {{.job.gate = {true}, .sleep_ms = EXECUTOR_FOREVER},
                                  {.job.gate = {true}, .sleep_ms = 100}};

    future_jobs_submit(pool, tasks, 2);
    stage_advance(50);
    assert_false(executor_future_cancel(tasks[0].future));
    stage_advance(49);
    assert_result(&tasks[0], EXECUTOR_RAN);
    assert_status(tasks[0].slept, EXECUTOR_STOPPED);
    assert_pending(&tasks[1]);
    stage_advance(1);
    assert_result(&tasks[1], EXECUTOR_RAN);
    assert_ok(tasks[1].slept);
    future_jobs_end(pool, tasks, 2);
}

int main(void)
{
    const struct CMUnitTest cancelling[] = {
        WATCHED(shutdown_now_wakes_the_waiters_of_queued_tasks_only),
        WATCHED(a_task_cancelled_in_the_queue_never_runs_but_keeps_its_place),
        WATCHED(a_running_task_is_asked_to_stop_and_the_next_is_not),
        WATCHED(a_cancel_ends_that_tasks_sleep_and_no_other),
    };
    return run_pool_tests(cancelling);
}
