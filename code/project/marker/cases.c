#include "cases.h"

#define SIZES(least, most, slots) .core = (least), .max = (most), .queue = (slots)

static const struct test_case fixed[] = {
    {&story_unused, {SIZES(1, 1, POOL_UNBOUNDED)}},
    {&story_one_task, {SIZES(1, 1, POOL_UNBOUNDED)}},
    {&story_destroy_at_once, {SIZES(1, 1, POOL_UNBOUNDED)}},
    {&story_unused, {SIZES(2, 2, POOL_UNBOUNDED)}},
    {&story_one_task, {SIZES(2, 2, POOL_UNBOUNDED)}},
    {&story_destroy_at_once, {SIZES(2, 2, POOL_UNBOUNDED)}},
    {&story_side_by_side, {SIZES(2, 2, POOL_UNBOUNDED)}},
    {&story_two_submitters, {SIZES(1, 1, POOL_UNBOUNDED)}},
    {&story_two_submitters, {SIZES(2, 2, POOL_UNBOUNDED)}},
    {&story_nested, {SIZES(1, 1, POOL_UNBOUNDED)}},
    {&story_nested, {SIZES(2, 2, POOL_UNBOUNDED)}},
    {&story_side_by_side, {SIZES(3, 3, POOL_UNBOUNDED)}},
    {&story_two_pools, {SIZES(1, 1, POOL_UNBOUNDED)}},
    {&story_null_argument, {SIZES(1, 1, POOL_UNBOUNDED)}},
    {&story_side_by_side, {SIZES(20, 20, POOL_UNBOUNDED)}},
    {&story_backlog, {SIZES(1, 1, POOL_UNBOUNDED)}},
    {0},
};

static const struct test_case growth[] = {
    {&story_fill, {SIZES(1, 1, 1)}},
    {&story_fill, {SIZES(1, 2, 1)}},
    {&story_lazy_start, {SIZES(2, 3, 1)}},
    {&story_fill, {SIZES(0, 1, 1)}},
    {&story_fill, {SIZES(1, 2, POOL_UNBOUNDED)}},
    {&story_wander, {SIZES(2, 3, 2)}},
    {&story_wander, {SIZES(0, 3, 2)}},
    {&story_rivals, {SIZES(1, 1, 1)}},
    {&story_rivals, {SIZES(1, 2, 1)}},
    {0},
};

static const struct test_case hand_off[] = {
    {&story_fill, {SIZES(1, 1, 0)}},
    {&story_fill, {SIZES(1, 1, 1)}},
    {&story_fill, {SIZES(0, 2, 0)}},
    {&story_fill, {SIZES(1, 2, 1)}},
    {&story_wander, {SIZES(1, 3, 0)}},
    {&story_wander, {SIZES(2, 3, 1)}},
    {&story_rivals, {SIZES(0, 2, 0)}},
    {&story_rivals, {SIZES(1, 2, 1)}},
    {&story_stream, {SIZES(1, 1, 0)}},
    {&story_stream, {SIZES(1, 2, 1)}},
    {0},
};

static const struct test_case threads_first[] = {
    {&story_fill, {SIZES(1, 2, 1), .threads_first = true}},
    {&story_lazy_start, {SIZES(2, 3, 1), .threads_first = true}},
    {&story_fill, {SIZES(0, 2, POOL_UNBOUNDED), .threads_first = true}},
    {&story_wander, {SIZES(1, 3, 1), .threads_first = true}},
    {&story_wander, {SIZES(0, 3, 0), .threads_first = true}},
    {&story_rivals, {SIZES(1, 2, 1), .threads_first = true}},
    {&story_stream, {SIZES(1, 2, 1), .threads_first = true}},
    {0},
};

static const struct test_case policies[] = {
    {&story_fill, {SIZES(1, 1, 0), .policy = POOL_CALLER_RUNS}},
    {&story_caller_runs, {SIZES(1, 1, 1), .policy = POOL_CALLER_RUNS}},
    {&story_rivals, {SIZES(1, 2, 1), .policy = POOL_CALLER_RUNS}},
    {&story_fill, {SIZES(1, 1, 2), .policy = POOL_DISCARD_OLDEST}},
    {&story_wander, {SIZES(1, 2, 1), .policy = POOL_DISCARD_OLDEST}},
    {&story_rivals, {SIZES(1, 1, 1), .policy = POOL_DISCARD_OLDEST}},
    {&story_blocked, {SIZES(1, 1, 0), .policy = POOL_BLOCK}},
    {&story_blocked, {SIZES(1, 2, 1), .policy = POOL_BLOCK}},
    {&story_two_blocked, {SIZES(1, 1, 1), .policy = POOL_BLOCK}},
    {&story_two_blocked, {SIZES(2, 2, 0), .policy = POOL_BLOCK}},
    {&story_stream, {SIZES(1, 1, 0), .policy = POOL_BLOCK}},
    {&story_stream, {SIZES(1, 1, 1), .policy = POOL_BLOCK}},
    {0},
};

static const struct test_case keep_alive[] = {
    {&story_shrink, {SIZES(0, 1, 0), .keep_alive_ms = KEEP_ALIVE_MS}},
    {&story_shrink, {SIZES(1, 2, 0), .keep_alive_ms = KEEP_ALIVE_MS}},
    {&story_shrink, {SIZES(1, 3, 1), .keep_alive_ms = KEEP_ALIVE_MS}},
    {&story_leave_or_take, {SIZES(0, 1, 1), .keep_alive_ms = KEEP_ALIVE_MS}},
    {&story_leave_or_take, {SIZES(1, 2, 0), .keep_alive_ms = KEEP_ALIVE_MS}},
    {&story_leave_or_take, {SIZES(0, 2, 1), .keep_alive_ms = KEEP_ALIVE_MS}},
    {&story_leave_or_take,
     {SIZES(1, 2, 1), .threads_first = true, .keep_alive_ms = KEEP_ALIVE_MS}},
    {&story_leave_or_take,
     {SIZES(0, 1, 0), .keep_alive_ms = KEEP_ALIVE_MS, .policy = POOL_BLOCK}},
    {&story_leave_or_destroy, {SIZES(0, 2, 0), .keep_alive_ms = KEEP_ALIVE_MS}},
    {0},
};

static const struct test_case stopping[] = {
    {&story_shutdown, {SIZES(1, 1, 1)}},
    {&story_shutdown, {SIZES(1, 1, 1), .policy = POOL_CALLER_RUNS}},
    {&story_shutdown, {SIZES(1, 1, 1), .policy = POOL_DISCARD_OLDEST}},
    {&story_shutdown_blocked, {SIZES(1, 1, 1), .policy = POOL_BLOCK}},
    {&story_shutdown_now, {SIZES(1, 1, 2)}},
    {&story_shutdown_now, {SIZES(1, 2, 1)}},
    {&story_await, {SIZES(1, 1, 1)}},
    {&story_await_twice, {SIZES(1, 1, 1)}},
    {&story_await_timeout, {SIZES(2, 2, 0)}},
    {&story_shutdown_race, {SIZES(2, 2, 1)}},
    {&story_shutdown_race,
     {SIZES(0, 1, 0), .keep_alive_ms = KEEP_ALIVE_MS, .policy = POOL_BLOCK}},
    {&story_shutdown_race, {SIZES(1, 1, 0), .policy = POOL_CALLER_RUNS}},
    {&story_task_shuts_down, {SIZES(1, 2, 1)}},
    {0},
};

static const struct test_case failures[] = {
    {&story_no_pool, {SIZES(1, 2, 1)}},
    {&story_shortage, {SIZES(1, 1, 1)}},
    {&story_shortage, {SIZES(0, 2, 0)}},
    {&story_shortage, {SIZES(1, 2, 1), .threads_first = true}},
    {&story_shortage, {SIZES(1, 1, 0), .policy = POOL_BLOCK}},
    {&story_full_shortage, {SIZES(1, 2, 1)}},
    {&story_full_shortage, {SIZES(1, 1, 1), .policy = POOL_DISCARD_OLDEST}},
    {&story_full_shortage, {SIZES(1, 2, 0), .policy = POOL_CALLER_RUNS}},
    {0},
};

const struct stage marker_stages[STAGES] = {
    {"a fixed pool", fixed},
    {"a bound, and the JDK's growth", growth},
    {"hand-off, with no false refusal", hand_off},
    {"threads first", threads_first},
    {"the policies", policies},
    {"keep-alive", keep_alive},
    {"shutdown and await", stopping},
    {"failed malloc and pthread_create", failures},
};
