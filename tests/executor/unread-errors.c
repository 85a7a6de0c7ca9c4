/* Futures whose errors nobody reads. */
#include "harness/futures.h"

static struct {
    struct tally times;
    int error;
    pthread_t on;
} heard;

static void hear(int error, void *times)
{
    heard.error = error;
    heard.on = pthread_self();
    tally_add(times);
}

static struct executor *pool_with_hook(void)
{
    struct executor_config config = queue_first_pool(1, 1, 4);

    heard.times = (struct tally){0};
    config.on_unread_error = hear;
    config.error_data = &heard.times;
    return stage_create_pool(config);
}

static void assert_heard(size_t times, int error, pthread_t on)
{
    assert_int_equal(tally_read(&heard.times), times);
    assert_int_equal(heard.error, error);
    assert_true(pthread_equal(heard.on, on));
}

TEST(an_unread_error_is_heard_by_whoever_lets_go_last)
{
    struct executor *pool = pool_with_hook();
    struct future_job tasks[2] = {{.error = 1}, {.error = 2}};
    struct future_job no_future = {.job.gate = {true}, .error = 3};

    future_jobs_submit(pool, tasks, 2);
    executor_future_release(tasks[0].future);
    future_job_finish(&tasks[0]);
    assert_false(tasks[0].saw_stop);
    assert_heard(1, 1, tasks[0].job.ran_on);
    future_job_finish(&tasks[1]);
    assert_ok(executor_call(pool, future_job_run, &no_future, NULL));
    stage_settle();
    assert_heard(2, 3, no_future.job.ran_on);
    assert_stat(pool, failed, 3);
    assert_stat(pool, unread_errors, 2);
    stage_destroy_pool(pool);
    assert_ok(executor_future_wait(tasks[1].future, 0, NULL)); /* reads nothing */
    executor_future_release(tasks[1].future);
    assert_heard(3, 2, pthread_self());
}

TEST(a_read_error_a_success_and_a_cancel_are_not_reported)
{
    struct executor *pool = pool_with_hook();
    struct future_job tasks[3] = {[0].error = FAILURE, [2].error = FAILURE};

    future_jobs_submit(pool, tasks, 3);
    assert_true(executor_future_cancel(tasks[2].future));
    future_job_finish(&tasks[0]);
    assert_result(&tasks[0], EXECUTOR_RAN);
    assert_stat(pool, failed, 1);
    future_jobs_end(pool, tasks, 3);
    assert_int_equal(tally_read(&heard.times), 0);
}

TEST(an_unread_error_is_counted_without_a_hook)
{
    struct executor *pool = stage_create_pool(queue_first_pool(1, 1, 0));
    struct future_job task = {.job.gate = {true}, .error = FAILURE};

    future_jobs_submit(pool, &task, 1);
    assert_stat(pool, unread_errors, 0);
    executor_future_release(task.future);
    assert_stat(pool, unread_errors, 1);
    stage_destroy_pool(pool);
}

int main(void)
{
    const struct CMUnitTest errors[] = {
        WATCHED(an_unread_error_is_heard_by_whoever_lets_go_last),
        WATCHED(a_read_error_a_success_and_a_cancel_are_not_reported),
        WATCHED(an_unread_error_is_counted_without_a_hook),
    };
    return run_pool_tests(errors);
}
