/* What each stage tries. A case uses only what has been asked for by then. */
#ifndef MARKER_CASES_H
#define MARKER_CASES_H

#include "trial.h"

enum {
    STAGES = 8,
    KEEP_ALIVE_MS = 1200,
};

/* The trial has begun when `play` is called, and is ended after it. */
struct story {
    const char *text;
    void (*play)(struct trial *);
    bool create_may_fail;
};

struct test_case {
    const struct story *story;
    struct pool_settings settings; /* a keep-alive of 0 stands for days */
};

struct stage {
    const char *title;
    const struct test_case *cases; /* smallest first; ends with {0} */
};

extern const struct stage marker_stages[STAGES];

/* In running.c. */
extern const struct story story_unused, story_one_task, story_destroy_at_once,
    story_side_by_side, story_two_submitters, story_nested, story_backlog,
    story_null_argument, story_two_pools, story_lazy_start, story_fill, story_wander,
    story_rivals, story_stream, story_caller_runs, story_blocked, story_two_blocked;

/* In ending.c. */
extern const struct story story_shrink, story_leave_or_take, story_leave_or_destroy,
    story_shutdown, story_shutdown_now, story_shutdown_blocked, story_shutdown_race,
    story_task_shuts_down, story_await, story_await_timeout, story_await_twice,
    story_no_pool, story_shortage, story_full_shortage;

/* Steps until the pool is full; with an unbounded queue, until it has max + 1 tasks. */
void marker_fill(struct trial *trial);

/* For trial_spawn. */
void marker_submit_held(void *trial);
void marker_submit_two(void *trial);

#endif
