/* A chapter that has been edited into a hang says why, and one that is only slow is
 * left alone. Given the name of a case, this program plays that chapter itself. */
#include "chapter.h"
#include "examples/pools/smallest-pool.h"
#include "harness/futures.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

static const char *program;
static struct executor *pool;

static void give_permit(void *permits)
{
    permit_give(permits);
}

static void more_workers_than_tasks(void)
{
    struct smallest_pool smallest;
    struct permits started = {0};

    must_start(smallest_start(&smallest, 50));
    for (int i = 0; i < 10; i++)
        smallest_submit(&smallest, give_permit, &started);
    for (int i = 0; i < 50; i++)
        permit_take(&started);
}

static void *take_and_end(void *smallest)
{
    return smallest_take(smallest);
}

/* A thread that is signalled, finds nothing and waits again is still stuck. */
static void signal_without_a_task(void)
{
    struct smallest_pool smallest = {.lock = PTHREAD_MUTEX_INITIALIZER,
                                     .wake = PTHREAD_COND_INITIALIZER};
    pthread_t threads[3];

    for (int i = 0; i < 3; i++)
        must_start(pthread_create(&threads[i], NULL, take_and_end, &smallest));
    pthread_cond_signal(&smallest.wake);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void lock(void *mutex)
{
    pthread_mutex_lock(mutex);
}

static void forgotten_unlock(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

    lock(&mutex);
    stage_start_thread(lock, &mutex);
    stage_settle();
}

static void run_on_stage(executor_run_fn *task)
{
    pool = stage_create_pool(queue_first_pool(1, 1, 1));
    must(executor_execute(pool, task, NULL));
    stage_advance(1000);
    executor_await(pool, EXECUTOR_FOREVER);
}

static void wait_for_child(void *unused)
{
    struct executor_future *child;

    must(executor_call(pool, return_nothing, unused, &child));
    executor_future_wait(child, EXECUTOR_FOREVER, NULL);
}

static void really_sleep(void *unused)
{
    (void)unused;
    sleep(1);
}

static void spin(void *unused)
{
    (void)unused;
    while (!executor_stop_requested())
        continue;
}

/* Takes several of the watcher's checks, as a thread that is starved or paused would.
 */
static void open_late(void *gate)
{
    raise(SIGSTOP);
    usleep(300000);
    gate_open(gate);
}

static void slow_thread(void)
{
    struct gate gate = {0};
    pthread_t thread = stage_start_thread(open_late, &gate);

    gate_wait(&gate);
    pthread_join(thread, NULL);
}

static void slow_pool_off_the_stage(void)
{
    struct executor_config config = executor_defaults();
    struct gate gate = {0};

    must(executor_create(&pool, &config));
    must(executor_execute(pool, open_late, &gate));
    gate_wait(&gate);
    executor_destroy(pool);
}

static const struct {
    const char *name;
    void (*play)(void);
    executor_run_fn *task; /* or this, on a pool of one thread */
} cases[] = {
    {"workers", .play = more_workers_than_tasks},
    {"signal", .play = signal_without_a_task},
    {"unlock", .play = forgotten_unlock},
    {"slow-thread", .play = slow_thread},
    {"slow-pool", .play = slow_pool_off_the_stage},
    {"child", .task = wait_for_child},
    {"sleep", .task = really_sleep},
    {"spin", .task = spin},
};

static const char *complaint(const char *name)
{
    struct command command = run_command("exec %s %s", program, name);

    assert_int_equal(command.status, 1);
    return command.err;
}

TEST(a_deadlock_on_bare_pthreads_is_named)
{
    const char *workers = complaint("workers"), *lost = complaint("signal");

    assert_contains(workers, "main: waiting for a permit\n");
    assert_contains(workers, " and 49 more: waiting for a signal on a condition");
    assert_contains(workers,
                    "in pthread_cond_wait at code/examples/pools/smallest-pool.h:");
    assert_contains(lost, "main: waiting for another thread to end\n");
    assert_contains(complaint("unlock"), "thread 1: waiting for a mutex");
}

TEST(a_task_that_waits_for_its_own_pool_is_named)
{
    assert_contains(complaint("child"), "1: waiting on its pool, with no time limit\n"
                                        " in executor_future_wait at " __FILE__);
}

TEST(a_task_that_never_waits_is_named)
{
    assert_contains(complaint("spin"), "1: running\n");
}

TEST(a_real_sleep_on_the_stage_is_refused)
{
    assert_contains(complaint("sleep"), "sleep at " __FILE__);
}

TEST(a_program_that_is_slow_or_stopped_is_left_alone)
{
    const char *names[] = {"slow-thread", "slow-pool"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        pid_t child = fork();
        int status;

        if (child == 0) {
            execl(program, program, names[i], (char *)NULL);
            _exit(127);
        }
        assert_int_equal(waitpid(child, &status, WUNTRACED), child);
        assert_true(WIFSTOPPED(status));
        kill(child, SIGCONT);
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
}

/* Not every system has /dev/full, but nowhere can a read-only file be written. */
TEST(no_program_succeeds_if_its_output_is_lost)
{
    struct command failures = run_command(
        "for page in chapters/[0-9]*.md; do name=$(basename $page .md); "
        "if [ -f code/examples/$name.c ]; then echo $name; fi; done | "
        "{ cat; printf '%%s\\n' hello squares 'count-lines 1' 'poollab --help'; } | "
        "while read -r program; do "
        "command -v ${program%%%% *} >/dev/null || echo \"no $program\"; "
        "$program </dev/null >&- && echo \"$program, closed\"; "
        "$program </dev/null 1</dev/null && echo \"$program, unwritable\"; done");

    assert_string_equal(failures.out, "");
    assert_contains(failures.err, "cannot write to standard output\n");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest mistakes[] = {
        WATCHED(a_deadlock_on_bare_pthreads_is_named),
        WATCHED(a_task_that_waits_for_its_own_pool_is_named),
        WATCHED(a_task_that_never_waits_is_named),
        WATCHED(a_real_sleep_on_the_stage_is_refused),
        WATCHED(a_program_that_is_slow_or_stopped_is_left_alone),
        WATCHED(no_program_succeeds_if_its_output_is_lost),
    };

    program = argv[0];
    if (argc == 1)
        return cmocka_run_group_tests(mistakes, NULL, NULL);
    watchdog_start(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].task ? run_on_stage(cases[i].task) : cases[i].play();
    return 0;
}
