#define CHAPTER_WITHOUT_MACROS
#include "chapter.h"
#include "must.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    CHECK_EVERY_NS = 100 * 1000 * 1000,
    MOST_BUSY_SECONDS = 3, /* of processor time; a longer stage_settle is a hang */
};

static atomic_bool has_unseen_threads;

/* A new worker is not on the record until its start hook, and may wake the others. */
static bool is_deadlocked(void)
{
    uint64_t deadlock = waits_deadlock();

    return deadlock && !has_unseen_threads && !stage_expects_workers() &&
           waits_deadlock() == deadlock;
}

/* Unlike the wall clock, this stands still while the program is paused or starved. */
static double processor_seconds(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec / 1e6;
}

static _Noreturn void report(const char *finding, const char *advice)
{
    fflush(stdout);
    fprintf(stderr, "\n%s\n", finding);
    waits_print(stderr);
    die(EXIT_FAILURE, "%s", advice);
}

static void *watch(void *unused)
{
    uint64_t last_settle = 0;
    double began = 0;

    for (;;) {
        nanosleep(&(struct timespec){.tv_nsec = CHECK_EVERY_NS}, NULL);
        if (is_deadlocked())
            report("deadlock: every thread is waiting, so none can wake another",
                   "To see each thread's calls, run the program under a debugger.");

        double now = processor_seconds();
        uint64_t settle = stage_current_settle();
        if (!settle || settle != last_settle)
            began = processor_seconds();
        else if (now - began > MOST_BUSY_SECONDS)
            report("stuck: a thread keeps running, so the stage never comes to rest",
                   "A task that loops must wait in the loop, as with executor_sleep.");
        last_settle = settle;
    }
    return unused;
}

void chapter_begin(void)
{
    pthread_t watcher;

    must_write_output();
    waits_add_thread("main");
    /* If this fails, so will the chapter's first thread, and that says why. */
    if (pthread_create(&watcher, NULL, watch, NULL) == 0)
        pthread_detach(watcher);
}

int chapter_returned(int result)
{
    waits_set_call(NULL);
    return result;
}

int chapter_nanosleep(const char *call, const struct timespec *time,
                      struct timespec *left)
{
    if (stage_has_pools())
        die(EXIT_FAILURE,
            "%s: the stage's clock stands still during a real sleep, so the results "
            "would be wrong.\nUse executor_sleep(ms) in a task, and stage_advance(ms) "
            "on the main thread.",
            call);
    return nanosleep(time, left);
}

int chapter_sleep(const char *call, double seconds)
{
    time_t whole = (time_t)seconds;
    struct timespec time = {whole, (long)((seconds - (double)whole) * 1e9)};

    return chapter_nanosleep(call, &time, NULL);
}

enum executor_status chapter_create_pool(struct executor **pool,
                                         const struct executor_config *config)
{
    has_unseen_threads = true;
    return executor_create(pool, config);
}
