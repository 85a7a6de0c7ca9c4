/* Where the executor puts a task, and that it neither refuses nor strands one early. */
#include "harness/pools.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* One letter for each submit: New thread, Idle thread, Queued or Rejected. */
static void assert_submits(struct trial *trial, const char *expected)
{
    char seen[32] = {0};

    for (size_t i = 0; expected[i]; i++)
        seen[i] = result_names[trial_submit(trial)][0];
    assert_string_equal(seen, expected);
}

static void assert_fills(struct executor_config config, const char *expected)
{
    struct trial *trial = trial_begin(config, strlen(expected));

    assert_load(trial->pool, config.prestart ? config.core_threads : 0, 0, 0);
    assert_submits(trial, expected);
    trial_end(trial);
}

TEST(queue_first_grows_past_core_only_when_the_queue_is_full)
{
    assert_fills(queue_first_pool(2, 4, 3), "nnqqqnnrr");
    assert_fills(queue_first_pool(2, 4, 0), "nnnnrr");
    assert_fills(queue_first_pool(2, 4, EXECUTOR_UNBOUNDED), "nnqqqqqqqq");
    assert_fills(queue_first_pool(0, 2, EXECUTOR_UNBOUNDED), "nqqq");
}

TEST(threads_first_queues_only_at_max)
{
    assert_fills(threads_first_pool(2, 4, 3), "nnnnqqqrr");
    assert_fills(threads_first_pool(2, 4, 0), "nnnnrr");
    assert_fills(threads_first_pool(2, 4, EXECUTOR_UNBOUNDED), "nnnnqqqqqq");
}

TEST(prestarted_threads_take_the_first_tasks)
{
    struct executor_config config = threads_first_pool(2, 3, 1);

    config.prestart = true;
    assert_fills(config, "iinqr");
}

TEST(an_idle_thread_is_passed_over_only_below_core)
{
    struct trial *trial = trial_begin(threads_first_pool(2, 4, 1), 4);

    assert_submits(trial, "n");
    trial_finish(trial, 1);
    assert_submits(trial, "nin");
    trial_end(trial);
}

TEST(a_task_that_adds_a_thread_overtakes_the_queue)
{
    struct trial *trial = trial_begin(queue_first_pool(1, 2, 2), 4);

    assert_submits(trial, "nqqn");
    trial_finish(trial, 4);
    assert_string_equal(trial->tasks[2].thread, "pool-2");
    assert_int_equal(trial->tasks[3].place, PLACE_QUEUED);
    trial_end(trial);
}

TEST(thread_per_task_never_reuses_a_thread)
{
    struct executor_config config = queue_first_pool(0, EXECUTOR_UNBOUNDED, 0);

    config.keep_alive_ms = 0;
    struct trial *trial = trial_begin(config, 5);
    assert_submits(trial, "nnn");
    trial_finish(trial, 2);
    assert_load(trial->pool, 2, 2, 0);
    assert_submits(trial, "nn");
    trial_drain(trial);
    assert_load(trial->pool, 0, 0, 0);
    assert_stat(trial->pool, threads_started, 5);
    assert_stat(trial->pool, peak_threads, 4);
    trial_end(trial);
}

TEST(queues_of_many_lengths_run_in_order_on_one_pool)
{
    struct executor *pool = stage_create_pool(queue_first_pool(1, 1, 2000));

    for (size_t length = 1; length <= 2000; length += length / 2 + 1) {
        struct job *jobs = must_allocate(length + 1, sizeof *jobs);

        jobs_submit(pool, jobs, length + 1);
        assert_load(pool, 1, 1, length);
        jobs_release(jobs, length + 1);
        stage_settle();
        for (size_t i = 1; i <= length; i++) {
            assert_ended(&jobs[i], EXECUTOR_RAN);
            assert_int_equal(jobs[i].end_order, jobs[0].end_order + i);
        }
        free(jobs);
    }
    stage_destroy_pool(pool);
}

static void assert_burst_fits(struct executor_config config)
{
    struct slow_waking waking = {0};
    struct job jobs[8] = {0};
    struct executor *pool = slow_waking_pool(config, &waking);
    size_t room = config.max_threads + config.queue_capacity;

    jobs_submit(pool, jobs, config.core_threads);
    assert_load(pool, config.core_threads, config.core_threads, 0);
    jobs_submit(pool, &jobs[config.core_threads], room - config.core_threads);
    assert_load(pool, config.max_threads, config.max_threads, config.queue_capacity);
    assert_status(job_submit(pool, &jobs[room]), EXECUTOR_FULL);

    gate_open(&waking.gate);
    for (size_t i = 0; i < config.core_threads; i++)
        tally_await(&jobs[i].starts, 1); /* all at once: no sleeper is forgotten */
    jobs_release(jobs, room);
    assert_ok(executor_destroy(pool));
    for (size_t i = 0; i < room; i++)
        assert_ended(&jobs[i], EXECUTOR_RAN);
}

TEST(workers_that_are_still_waking_cause_no_refusal_and_no_growth)
{
    assert_burst_fits(queue_first_pool(4, 4, 1));
    assert_burst_fits(queue_first_pool(4, 4, 0));
    assert_burst_fits(queue_first_pool(3, 5, 2));
    assert_burst_fits(threads_first_pool(3, 5, 2));
}

TEST(a_slot_is_free_before_done_is_called)
{
    struct executor *pool = stage_create_pool(queue_first_pool(1, 1, 0));
    struct gate in_done = {0};
    struct job next = {.gate.open = true};

    assert_ok(executor_submit(pool, do_nothing, &in_done, done_waits_at_gate));
    stage_settle();
    assert_load(pool, 1, 0, 0);
    assert_stat(pool, completed, 1);
    assert_ok(job_submit(pool, &next));
    gate_open(&in_done);
    stage_settle();
    assert_ended(&next, EXECUTOR_RAN);
    assert_true(pthread_equal(next.ended_on, next.ran_on));
    stage_destroy_pool(pool);
}

TEST(a_slow_done_holds_up_no_task_while_another_worker_sleeps)
{
    struct executor *pool = stage_create_pool(queue_first_pool(2, 2, 0));
    struct gate in_done = {0};
    struct job next = {.gate.open = true};

    assert_ok(executor_execute(pool, do_nothing, NULL));
    stage_settle();
    assert_ok(executor_submit(pool, do_nothing, &in_done, done_waits_at_gate));
    stage_settle();
    assert_ok(job_submit(pool, &next));
    stage_settle();
    assert_ended(&next, EXECUTOR_RAN);
    gate_open(&in_done);
    stage_destroy_pool(pool);
}

TEST(with_no_keep_alive_a_thread_retires_in_the_step_that_finishes_its_task)
{
    struct executor_config config = queue_first_pool(0, EXECUTOR_UNBOUNDED, 0);
    struct gate in_done = {0};

    config.keep_alive_ms = 0;
    struct executor *pool = stage_create_pool(config);
    assert_ok(executor_submit(pool, do_nothing, &in_done, done_waits_at_gate));
    stage_settle();
    assert_load(pool, 0, 0, 0);
    gate_open(&in_done);
    stage_destroy_pool(pool);
}

static void submit_and_wait(struct executor *pool)
{
    struct job job = {.gate.open = true};

    assert_ok(job_submit(pool, &job));
    tally_await(&job.ends, 1);
}

TEST(one_task_at_a_time_is_never_refused_by_a_hand_off)
{
    struct executor *pool = plain_pool(queue_first_pool(1, 1, 0));

    for (int i = 0; i < 20000; i++)
        submit_and_wait(pool);
    assert_stat(pool, threads_started, 1);
    assert_ok(executor_destroy(pool));
}

TEST(a_task_that_arrives_as_the_last_worker_times_out_still_runs)
{
    struct executor_config config = threads_first_pool(0, 1, EXECUTOR_UNBOUNDED);
    struct slow_waking waking = {0};
    struct job job = {.gate.open = true};

    config.keep_alive_ms = 1;
    config.clock = slow_waking_clock(&waking);
    struct executor *pool = plain_pool(config);
    submit_and_wait(pool);
    tally_await(&waking.wakes, 1); /* its time is up, but it has not left */
    assert_ok(job_submit(pool, &job));
    gate_open(&waking.gate);
    tally_await(&job.ends, 1);

    assert_ok(executor_resize(pool, 1, 1)); /* from now on only a wake-up will do */
    for (int i = 0; i < 100; i++)
        submit_and_wait(pool);
    assert_ok(executor_destroy(pool));
    assert_ended(&job, EXECUTOR_RAN);
}

/* The pauses only aim submits at the moment of retirement. Any timing must pass. */
TEST(no_task_is_stranded_by_submits_that_race_the_keep_alive)
{
    struct executor_config config = threads_first_pool(0, 1, EXECUTOR_UNBOUNDED);

    config.keep_alive_ms = 1;
    struct executor *pool = plain_pool(config);
    for (long i = 0; i < 1000; i++) {
        submit_and_wait(pool);
        nanosleep(&(struct timespec){.tv_nsec = 900000 + 200 * i}, NULL);
    }
    assert_stat(pool, completed, 1000);
    assert_ok(executor_destroy(pool));
}

int main(void)
{
    const struct CMUnitTest growth[] = {
        WATCHED(queue_first_grows_past_core_only_when_the_queue_is_full),
        WATCHED(threads_first_queues_only_at_max),
        WATCHED(prestarted_threads_take_the_first_tasks),
        WATCHED(an_idle_thread_is_passed_over_only_below_core),
        WATCHED(a_task_that_adds_a_thread_overtakes_the_queue),
        WATCHED(thread_per_task_never_reuses_a_thread),
        WATCHED(queues_of_many_lengths_run_in_order_on_one_pool),
        WATCHED(workers_that_are_still_waking_cause_no_refusal_and_no_growth),
        WATCHED(a_slot_is_free_before_done_is_called),
        WATCHED(a_slow_done_holds_up_no_task_while_another_worker_sleeps),
        WATCHED(with_no_keep_alive_a_thread_retires_in_the_step_that_finishes_its_task),
        WATCHED(one_task_at_a_time_is_never_refused_by_a_hand_off),
        WATCHED(a_task_that_arrives_as_the_last_worker_times_out_still_runs),
        WATCHED(no_task_is_stranded_by_submits_that_race_the_keep_alive),
    };
    return run_pool_tests(growth);
}
