/* Futures: waiting for a result, whatever the policy does with the task. */
#include "harness/errands.h"

TEST(every_waiter_wakes_and_the_result_can_be_read_again)
{
    struct executor *pool = stage_create_pool(queue_first_pool(1, 1, 0));
    struct errand errand = {.error = FAILURE};

    errands_send(pool, &errand, 1);
    struct waiter first = waiter_for(&errand, EXECUTOR_FOREVER);
    struct waiter second = waiter_for(&errand, 100);
    call_start(&first.call);
    call_start(&second.call);
    assert_waiting(&first.call);
    assert_waiting(&second.call);
    errand_finish(&errand);
    assert_returned(&first.call, EXECUTOR_OK);
    assert_returned(&second.call, EXECUTOR_OK);
    assert_result(&errand, EXECUTOR_RAN);
    assert_result(&errand, EXECUTOR_RAN);
    errands_end(pool, &errand, 1);
}

TEST(a_wait_ends_at_its_time_out_and_the_task_carries_on)
{
    struct executor *pool = stage_create_pool(queue_first_pool(1, 1, 0));
    struct errand errand = {0};

    errands_send(pool, &errand, 1);
    assert_status(executor_future_wait(errand.future, -1, NULL), EXECUTOR_TIMED_OUT);
    struct waiter waiter = waiter_for(&errand, 100);
    call_start(&waiter.call);
    stage_advance(99);
    assert_waiting(&waiter.call);
    stage_advance(1);
    assert_returned(&waiter.call, EXECUTOR_TIMED_OUT);
    errand_finish(&errand);
    assert_result(&errand, EXECUTOR_RAN);
    assert_false(errand.saw_stop);
    errands_end(pool, &errand, 1);
}

TEST(a_slot_is_free_by_the_time_its_future_completes)
{
    struct executor *pool = plain_pool(queue_first_pool(1, 1, 0));

    for (int i = 0; i < 100000; i++) {
        struct executor_future *future;
        struct executor_result result;

        assert_ok(executor_call(pool, return_nothing, pool, &future));
        assert_ok(executor_future_wait(future, EXECUTOR_FOREVER, &result));
        assert_int_equal(result.error, 0);
        assert_null(result.value);
        executor_future_release(future);
    }
    assert_ok(executor_destroy(pool));
}

TEST(a_refused_call_gives_no_future)
{
    const enum executor_policy policies[] = {EXECUTOR_ABORT, EXECUTOR_BLOCK};

    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        struct executor_config config = queue_first_pool(1, 1, 0);
        struct errand errand = {0};

        config.policy = policies[i];
        config.block_timeout_ms = 0;
        struct executor *pool = stage_create_pool(config);
        assert_call_refused(pool, NULL, EXECUTOR_INVALID);
        errands_send(pool, &errand, 1);
        assert_call_refused(pool, return_nothing, EXECUTOR_FULL);
        executor_shutdown(pool);
        assert_call_refused(pool, return_nothing, EXECUTOR_SHUT_DOWN);
        errands_end(pool, &errand, 1);
    }
}

TEST(a_future_completes_under_every_policy_that_takes_the_task)
{
    for (size_t i = 0; i < COUNT_OF(overflows); i++) {
        struct executor_config config = queue_first_pool(1, 1, 1);
        struct errand errands[4] = {[1].job.gate = {true}, [2].job.gate = {true}};

        config.policy = overflows[i].policy;
        struct executor *pool = stage_create_pool(config);
        errands_send(pool, errands, 2);
        struct waiter waiter = waiter_for(&errands[1], EXECUTOR_FOREVER);
        call_start(&waiter.call);
        errands_send(pool, &errands[2], 1);
        executor_shutdown(pool);
        errands_send(pool, &errands[3], 1);
        assert_result(&errands[3], EXECUTOR_DISCARDED);
        errand_finish(&errands[0]);
        assert_returned(&waiter.call, EXECUTOR_OK);
        assert_result(&errands[1], overflows[i].second);
        assert_result(&errands[2], overflows[i].third);
        assert_int_equal(executor_future_cancel(errands[2].future),
                         overflows[i].third != EXECUTOR_RAN);
        assert_result(&errands[2], overflows[i].third);
        errands_end(pool, errands, COUNT_OF(errands));
    }
}

static enum executor_status call_and_let_go(struct call *call)
{
    return executor_call(call->pool, return_nothing, NULL, NULL);
}

TEST(a_blocked_call_goes_in_when_there_is_room)
{
    struct executor_config config = queue_first_pool(1, 1, 0);
    struct errand errand = {0};

    config.policy = EXECUTOR_BLOCK;
    struct call call = {.make = call_and_let_go, .pool = stage_create_pool(config)};
    errands_send(call.pool, &errand, 1);
    call_start(&call);
    assert_waiting(&call);
    errand_finish(&errand);
    assert_returned(&call, EXECUTOR_OK);
    assert_stat(call.pool, completed, 2);
    errands_end(call.pool, &errand, 1);
}

static enum executor_status forward(struct executor_task task, enum executor_status why,
                                    void *pool)
{
    (void)why;
    return executor_submit(pool, task.run, task.arg, task.done);
}

TEST(a_future_follows_its_task_to_another_pool_and_outlives_both)
{
    struct executor *spare = stage_create_pool(queue_first_pool(1, 1, 0));
    struct executor_config config = queue_first_pool(1, 1, 0);
    struct errand errand = {.job.gate = {true}, .sleep_ms = EXECUTOR_FOREVER};

    config.policy = EXECUTOR_CALLBACK;
    config.on_reject = forward;
    config.reject_data = spare;
    struct executor *pool = stage_create_pool(config);
    executor_shutdown(pool);
    errands_send(pool, &errand, 1);
    assert_call_refused(pool, return_nothing, EXECUTOR_FULL);
    stage_destroy_pool(pool);
    assert_pending(&errand);
    assert_false(executor_future_cancel(errand.future));
    stage_destroy_pool(spare);
    assert_status(errand.slept, EXECUTOR_STOPPED);
    assert_false(executor_future_cancel(errand.future));
    assert_result(&errand, EXECUTOR_RAN);
    executor_future_release(errand.future);
}

int main(void)
{
    const struct CMUnitTest futures[] = {
        WATCHED(every_waiter_wakes_and_the_result_can_be_read_again),
        WATCHED(a_wait_ends_at_its_time_out_and_the_task_carries_on),
        WATCHED(a_slot_is_free_by_the_time_its_future_completes),
        WATCHED(a_refused_call_gives_no_future),
        WATCHED(a_future_completes_under_every_policy_that_takes_the_task),
        WATCHED(a_blocked_call_goes_in_when_there_is_room),
        WATCHED(a_future_follows_its_task_to_another_pool_and_outlives_both),
    };
    return run_pool_tests(futures);
}
