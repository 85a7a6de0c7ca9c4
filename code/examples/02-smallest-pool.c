/* Chapter 2: the smallest pool at work, then two ways to get it wrong. */
#include "chapter.h"
#include "must.h"
#include "pools/smallest-pool.h"
#include "stage/stage.h"

#include <stdatomic.h>
#include <stdio.h>

enum {
    WORKERS = 4,
    TASKS = 1000,
};

static struct gate database;
static struct permits task_started;
static atomic_int threads_used;

static void query_database(void *times_run)
{
    static _Thread_local bool counted; /* each thread has its own copy */

    threads_used += !counted;
    counted = true;
    permit_give(&task_started);
    gate_wait(&database);
    ++*(int *)times_run;
}

static int queue_length(struct smallest_pool *pool)
{
    int length = 0;

    pthread_mutex_lock(&pool->lock);
    for (const struct smallest_task *task = pool->first; task; task = task->next)
        length++;
    pthread_mutex_unlock(&pool->lock);
    return length;
}

static void a_thousand_tasks(void)
{
    static int times_run[TASKS];
    struct smallest_pool pool;
    int ran_once = 0;

    printf("\n== A thousand tasks\n%d workers, %d tasks\n", WORKERS, TASKS);
    must_start(smallest_start(&pool, WORKERS));
    for (int i = 0; i < TASKS; i++)
        if (smallest_submit(&pool, query_database, &times_run[i]) != 0)
            must(EXECUTOR_NO_MEMORY);
    for (int i = 0; i < WORKERS; i++)
        permit_take(&task_started);
    printf("database stalled: %d threads busy, %d tasks queued\n", threads_used,
           queue_length(&pool));

    gate_open(&database);
    smallest_stop(&pool);
    for (int i = 0; i < TASKS; i++)
        ran_once += times_run[i] == 1;
    printf("database back: %d tasks ran exactly once, on %d threads\n", ran_once,
           threads_used);
}

/* A worker with a mistake in it. The gate lets the main thread choose the timing. */
struct careless {
    const char *name;
    struct smallest_pool *pool;
    struct gate gate;
};

static char customer_1[] = "customer 1", customer_2[] = "customer 2";

static void send_email(void *recipient)
{
    printf("sends the email to %s\n", (const char *)recipient);
}

/* WRONG: takes a task without locking the mutex. */
static void take_without_the_lock(void *arg)
{
    struct careless *worker = arg;
    struct smallest_task *task = worker->pool->first;

    printf("worker %s sees the email to %s at the front\n", worker->name,
           (const char *)task->arg);
    gate_wait(&worker->gate); /* the system may pause a thread anywhere */
    worker->pool->first = task->next;
    printf("worker %s removes it and ", worker->name);
    task->run(task->arg);
}

static void without_the_mutex(void)
{
    struct smallest_task second = {send_email, customer_2, NULL};
    struct smallest_task first = {send_email, customer_1, &second};
    struct smallest_pool pool = {.first = &first, .last = &second};
    struct careless workers[2] = {{.name = "A", .pool = &pool},
                                  {.name = "B", .pool = &pool}};
    pthread_t threads[2];

    puts("\n== Without the mutex");
    for (int i = 0; i < 2; i++) {
        threads[i] = stage_start_thread(take_without_the_lock, &workers[i]);
        stage_settle();
    }
    for (int i = 0; i < 2; i++) {
        gate_open(&workers[i].gate);
        pthread_join(threads[i], NULL);
    }
}

/* WRONG: waits with `if`, so it believes that being woken means there is a task. */
static void wait_only_once(void *arg)
{
    struct careless *worker = arg;
    struct smallest_pool *pool = worker->pool;

    pthread_mutex_lock(&pool->lock);
    printf("worker %s finds the queue empty and sleeps\n", worker->name);
    gate_open(&worker->gate);
    if (!pool->first)
        pthread_cond_wait(&pool->wake, &pool->lock);
    printf("worker %s wakes and finds %s\n", worker->name,
           pool->first ? "a task" : "the queue empty");
    pthread_mutex_unlock(&pool->lock);
}

static void with_if_for_while(void)
{
    struct smallest_task task = {send_email, customer_1, NULL};
    struct smallest_pool pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
                                 .wake = PTHREAD_COND_INITIALIZER};
    struct careless sleeper = {.name = "A", .pool = &pool};

    puts("\n== With if in place of while");
    pthread_t thread = stage_start_thread(wait_only_once, &sleeper);
    gate_wait(&sleeper.gate);

    /* This thread plays the submitter and then worker B. Keeping the mutex between the
     * two parts makes certain that B gets to the queue before A. */
    pthread_mutex_lock(&pool.lock);
    pool.first = &task;
    pthread_cond_signal(&pool.wake);
    puts("a task is queued, and the submitter signals");
    pool.first = task.next;
    puts("worker B, back from its last task, gets the mutex first and takes it");
    pthread_mutex_unlock(&pool.lock);
    pthread_join(thread, NULL);
}

int main(void)
{
    a_thousand_tasks();
    without_the_mutex();
    with_if_for_while();
    return 0;
}
