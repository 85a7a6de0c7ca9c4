/* Completions back on a poll loop: workers double numbers, and the loop adds them up.
 */
#include <executor.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    JOBS = 64 /* any pipe holds this many pointers */
};

struct job {
    int number;
    enum executor_outcome outcome;
};

static int finished[2]; /* a pipe */

static void twice(void *job)
{
    ((struct job *)job)->number *= 2;
}

static void tell_loop(void *job, enum executor_outcome outcome)
{
    ((struct job *)job)->outcome = outcome;
    if (write(finished[1], &job, sizeof job) != sizeof job)
        abort();
}

static struct job *next_finished(void)
{
    struct pollfd watched = {finished[0], POLLIN, 0}; /* and your sockets */
    void *job;

    while (poll(&watched, 1, -1) < 1 || read(finished[0], &job, sizeof job) < 1)
        continue;
    return job;
}

int main(void)
{
    struct executor_config config = executor_defaults();
    struct executor *pool;
    struct job jobs[JOBS];
    int taken = 0, sum = 0;

    if (pipe(finished) != 0) {
        perror("poll-loop");
        return 1;
    }
    enum executor_status status = executor_create(&pool, &config);
    while (status == EXECUTOR_OK && taken < JOBS) {
        jobs[taken].number = taken + 1;
        status = executor_submit(pool, twice, &jobs[taken], tell_loop);
        taken += status == EXECUTOR_OK;
    }
    for (int i = 0; i < taken; i++) {
        const struct job *job = next_finished();

        sum += job->outcome == EXECUTOR_RAN ? job->number : 0;
    }
    executor_destroy(pool);
    printf("%d jobs, sum %d: %s\n", taken, sum, executor_strerror(status));
    return status != EXECUTOR_OK || fflush(stdout) != 0 || ferror(stdout);
}
