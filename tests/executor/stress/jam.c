/* Blocked submitters, when no finishing task can come to their rescue.
 *
 * No task returns until the producers have gone, so the pool fills and stays full. Only
 * a resize can let a producer in, and only a shutdown can send it away. */
#include "stress.h"

#include <sched.h>
#include <semaphore.h>

enum {
    LONGEST_QUEUE = 7,
    RAISES = 3,
};

static sem_t way_out;
static atomic_size_t taken, ran;

static void stay(void *unused)
{
    (void)unused;
    sem_wait(&way_out);
    ran++;
}

static void produce(void)
{
    enum executor_status status;

    while ((status = executor_execute(pool, stay, NULL)) == EXECUTOR_OK)
        taken++;
    require(status == EXECUTOR_SHUT_DOWN);
}

size_t jam_round(void)
{
    struct executor_config config = random_config();
    size_t max = config.max_threads, handed_back = 0;
    struct crew producers;

    config.policy = EXECUTOR_BLOCK;
    config.queue_capacity = pick(LONGEST_QUEUE + 1);
    taken = ran = 0;
    sem_init(&way_out, 0, 0);
    pool_begin(config);
    crew_start(&producers, 1 + pick(MOST_PRODUCERS), produce);
    for (size_t raises = pick(RAISES + 1);; raises--) {
        while (taken < max + config.queue_capacity)
            sched_yield();
        if (raises == 0)
            break;
        max += 1 + pick(2);
        must(executor_resize(pool, pick(max + 1), max));
    }
    if (one_in(2))
        executor_shutdown(pool);
    else
        handed_back = executor_shutdown_now(pool, NULL, NULL);
    crew_join(&producers);
    require(taken == max + config.queue_capacity);
    require(handed_back == 0 || handed_back == config.queue_capacity);
    for (size_t i = 0; i < taken; i++)
        sem_post(&way_out);
    pool_end();
    require(ran + handed_back == taken);
    sem_destroy(&way_out);
    return ran;
}
