/* marker STAGE [CASE:SCHEDULE [debug]]: marks one stage of the pool that it is linked
 * with, or replays one schedule. Exits with 1 if it fails, and CANNOT_JUDGE if the pool
 * makes a call that the scheduler cannot follow. project.sh runs it. */
#include "cases.h"

#include <must.h>

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_EXACT_STAGE = 3,
    MOST_ROWS = 70,
    CANNOT_JUDGE = 4,
};

/* For each case. Real threads and a race detector make a schedule much slower. */
static const struct explore_options thorough = {
    .exhaustive = 400, .preemptions = 1, .random = 1000, .most_steps = 300000};
static const struct explore_options with_detector = {
    .exhaustive = 2, .random = 6, .most_steps = 1500};

/* detector.c replaces this. */
bool marker_use_detector(void);
__attribute__((weak)) bool marker_use_detector(void)
{
    return false;
}

/* A pool need not have these until stage 7. */
static _Noreturn void missing(const char *name)
{
    explore_fail("From stage 7 on, the pool has every function in pool.h.",
                 "%s is not written yet.", name);
}

__attribute__((weak)) void pool_shutdown(struct pool *pool)
{
    (void)pool;
    missing(__func__);
}

__attribute__((weak)) size_t pool_shutdown_now(struct pool *pool)
{
    (void)pool;
    missing(__func__);
}

__attribute__((weak)) bool pool_await(struct pool *pool, long timeout_ms)
{
    (void)pool, (void)timeout_ms;
    missing(__func__);
}

static long stage_number;

static void play(void *arg)
{
    static struct trial trial;
    const struct test_case *test = arg;
    struct pool_settings settings = test->settings;

    if (settings.keep_alive_ms == 0)
        settings.keep_alive_ms = AGES_MS;
    explore_failures(test->story->create_may_fail);
    if (!trial_begin(&trial, settings, stage_number >= FIRST_EXACT_STAGE))
        return;
    test->story->play(&trial);
    trial_end(&trial);
}

static void print_case(FILE *out, const struct test_case *test)
{
    static const char *const policies[] = {"", ", caller-runs", ", discard-oldest",
                                           ", block"};
    struct pool_settings settings = test->settings;
    char queue[24] = "unbounded", keep_alive[40] = "", text[160];

    if (settings.queue != POOL_UNBOUNDED)
        snprintf(queue, sizeof queue, "%zu", settings.queue);
    if (settings.keep_alive_ms > 0)
        snprintf(keep_alive, sizeof keep_alive, ", keep-alive %ld ms",
                 settings.keep_alive_ms);
    snprintf(text, sizeof text, "core %zu, max %zu, queue %s%s%s%s", settings.core,
             settings.max, queue, settings.threads_first ? ", threads first" : "",
             keep_alive, policies[settings.policy]);
    explore_print_field(out, "Pool:", text);
    explore_print_field(out, "Case:", test->story->text);
}

static void print_failure(FILE *out, const struct test_case *test,
                          const struct explore_result *result, size_t most_rows)
{
    const struct stage *stage = &marker_stages[stage_number - 1];
    const char *pool = getenv("POOL_ARGUMENT");

    fprintf(out, "Stage %ld, %s: %s\n\n", stage_number, stage->title,
            result->verdict == EXPLORE_UNSUPPORTED ? "cannot be marked"
                                                   : "not passed yet");
    explore_print_field(out, "Promise:", result->promise);
    explore_print_field(out, "Yours:", result->detail);
    print_case(out, test);
    fputs("\n  Read down: one thread moves at a time. A number is a line of your "
          "file.\n\n",
          out);
    explore_print_table(out, most_rows);
    fprintf(out, "\n  Replay:  make project STAGE=%ld REPLAY=%d:%s%s\n", stage_number,
            (int)(test - stage->cases) + 1, result->schedule, pool ? pool : "");
    explore_print_field(
        out, "In gdb:", "add DEBUGGER=gdb to that. It stops at the failure.");
}

static int replay(FILE *out, const struct stage *stage, const char *text, bool debugger)
{
    char *end;
    long number = strtol(text, &end, 10), count = 0;

    while (stage->cases[count].story)
        count++;
    if (number < 1 || number > count || *end != ':')
        die(EXIT_BAD_INPUT, "REPLAY=%s: copy it whole from the marker's report", text);
    const struct test_case *test = &stage->cases[number - 1];
    struct explore_result result =
        explore((struct explore_options){.body = play,
                                         .arg = (void *)test,
                                         .replay = end + 1,
                                         .atomics = true,
                                         .debugger = debugger});

    if (result.verdict == EXPLORE_BAD_REPLAY)
        die(EXIT_BAD_INPUT, "REPLAY=%s: copy it whole from the marker's report", text);
    if (result.verdict != EXPLORE_PASSED) {
        print_failure(out, test, &result, 0);
        return 1;
    }
    print_case(out, test);
    fputc('\n', out);
    explore_print_table(out, 0);
    fputs("\nThis one schedule passes. To try the others, leave out REPLAY.\n", out);
    return 0;
}

static int mark(FILE *out, const struct stage *stage, struct explore_options options)
{
    size_t schedules = 0;

    options.body = play;
    options.atomics = true;
    for (const struct test_case *test = stage->cases; test->story; test++) {
        options.arg = (void *)test;
        options.seed++;
        struct explore_result result = explore(options);

        if (result.verdict != EXPLORE_PASSED) {
            print_failure(out, test, &result, MOST_ROWS);
            return result.verdict == EXPLORE_UNSUPPORTED ? CANNOT_JUDGE : 1;
        }
        schedules += result.schedules;
    }
    fprintf(out, "Stage %ld, %s: passed %zu schedules\n", stage_number, stage->title,
            schedules);
    return 0;
}

/* A printf in the pool would repeat thousands of times. Returns the real output. */
static FILE *silence_the_pool(void)
{
    FILE *out = fdopen(dup(STDOUT_FILENO), "w");
    int nowhere = open("/dev/null", O_WRONLY);

    if (!out || nowhere < 0)
        die(EXIT_NO_RESOURCES, "marker: cannot open its output");
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    return out;
}

int main(int argc, char **argv)
{
    stage_number = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    if (stage_number < 1 || stage_number > STAGES)
        die(EXIT_BAD_INPUT, "usage: marker STAGE [CASE:SCHEDULE [debug]]");
    const struct stage *stage = &marker_stages[stage_number - 1];
    struct explore_options options = marker_use_detector() ? with_detector : thorough;
    FILE *out = argc > 2 ? stdout : silence_the_pool();
    int status =
        argc > 2 ? replay(out, stage, argv[2], argc > 3) : mark(out, stage, options);

    fflush(out);
    _Exit(status); /* a failed run leaves its threads where they stood */
}
