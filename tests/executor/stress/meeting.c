/* Promises 2 and 3: no early refusal, and no task left waiting by a lost wake-up.
 *
 * Tasks meet in groups, and none returns until its whole group is running. A group is
 * no larger than the number of threads that the rules owe it, so a single worker left
 * asleep hangs the round. Producers need a credit for each task, and get it back from
 * `done`. With credits for one group, no later submit can hide the loss; with credits
 * for max + capacity, the pool is kept at the brink and must never find itself full. */
#include "stress.h"

#include <semaphore.h>

enum {
    GROUPS = 40,
    MOST_CREDITS = 320,
    HEADROOM = 2, /* a resize adds up to this much to each limit */
};

static struct meeting {
    size_t group, tasks, most_running;
    bool with_done, may_fill;
    atomic_size_t claimed, reported;
    atomic_bool over;
    size_t arrived; /* under the lock */
} meeting;

static sem_t credits;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t group_complete = PTHREAD_COND_INITIALIZER;

static void meet(void *unused)
{
    (void)unused;
    task_enter(meeting.most_running);
    pthread_mutex_lock(&lock);
    size_t needed = (meeting.arrived++ / meeting.group + 1) * meeting.group;
    if (meeting.arrived == needed)
        pthread_cond_broadcast(&group_complete);
    while (meeting.arrived < needed)
        pthread_cond_wait(&group_complete, &lock);
    pthread_mutex_unlock(&lock);
    task_leave();
    if (!meeting.with_done) {
        meeting.reported++;
        sem_post(&credits);
    }
}

static void return_credit(void *unused, enum executor_outcome outcome)
{
    (void)unused;
    require(outcome == EXECUTOR_RAN);
    sem_post(&credits);
    dither();
    meeting.reported++;
}

static void produce(void)
{
    while (meeting.claimed++ < meeting.tasks) {
        sem_wait(&credits);
        dither();
        require(executor_submit(pool, meet, NULL,
                                meeting.with_done ? return_credit : NULL) ==
                EXECUTOR_OK);
    }
}

/* Never below the first limits, so whatever was owed is still owed. */
static void keep_resizing(void)
{
    struct executor_stats stats = {0};

    while (!meeting.over) {
        size_t extra = pick(HEADROOM + 1);

        must(executor_resize(pool, settings.core_threads + pick(extra + 1),
                             settings.max_threads + extra));
        stats = checked_stats(stats);
        executor_wait_idle(pool, 1);
        dither();
    }
}

static size_t threads_owed(const struct executor_config *config)
{
    if (config->growth == EXECUTOR_THREADS_FIRST || config->queue_capacity == 0)
        return config->max_threads;
    return config->core_threads > 0 ? config->core_threads : 1;
}

size_t meeting_round(void)
{
    struct executor_config config = random_config();
    size_t owed = threads_owed(&config);
    size_t room = config.max_threads + config.queue_capacity;
    size_t group = one_in(3) ? 1 + pick(owed) : owed;
    size_t credit_count = one_in(2) ? group : room < MOST_CREDITS ? room : MOST_CREDITS;
    bool resizing = one_in(4);
    struct crew producers, resizer;

    meeting = (struct meeting){
        .group = group,
        .tasks = group * GROUPS,
        .most_running = config.max_threads + (resizing ? HEADROOM : 0),
        .with_done = !one_in(3),
    };
    /* A credit returned by the task itself comes before its slot is free. Those rounds,
     * and some with too many credits, test the waking of blocked submitters instead. */
    meeting.may_fill = !meeting.with_done || one_in(4);
    if (meeting.may_fill) {
        config.policy = EXECUTOR_BLOCK;
        credit_count += pick(2) * MOST_PRODUCERS;
    }
    sem_init(&credits, 0, (unsigned)credit_count);
    pool_begin(config);
    crew_start(&resizer, resizing, keep_resizing);
    crew_start(&producers, 1 + pick(MOST_PRODUCERS), produce);
    crew_join(&producers);
    meeting.over = true;
    crew_join(&resizer);

    require(executor_wait_idle(pool, EXECUTOR_FOREVER) == EXECUTOR_OK);
    require(meeting.reported == meeting.tasks);
    struct executor_stats stats = checked_stats((struct executor_stats){0});
    require(stats.completed == meeting.tasks && stats.accepted == meeting.tasks);
    require(stats.found_full == 0 || meeting.may_fill);
    require(stats.peak_threads <= meeting.most_running);
    pool_end();
    sem_destroy(&credits);
    return meeting.tasks;
}
