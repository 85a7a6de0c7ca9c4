/* Runs one check as a cmocka test, and keeps a report for exercise.sh in the file
 * argv[1]. What the reader's code prints goes to descriptor 3, apart from cmocka's. */
#include "marker.h"

#include "scheduled.h"

#include <ctype.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    READERS_OUTPUT = 3,
    MOST_ROWS = 40,
};

static FILE *report;
static int cmockas_output;

static void print_to(int descriptor)
{
    dup2(descriptor, STDOUT_FILENO);
    dup2(descriptor, STDERR_FILENO);
}

static void clear_report(void)
{
    rewind(report);
    assert_int_equal(ftruncate(fileno(report), 0), 0);
}

void given(const char *format, ...)
{
    va_list arguments;

    clear_report();
    fputs("Case:   ", report);
    va_start(arguments, format);
    vfprintf(report, format, arguments);
    va_end(arguments);
    fputs(".\n", report);
    fflush(report);
}

static void give_up(void)
{
    fflush(report);
    print_to(cmockas_output);
    fail();
}

void expect(bool holds, const char *format, ...)
{
    char text[EXPLORE_TEXT];
    va_list arguments;

    if (holds)
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (explore_running())
        explore_fail("", "%s", text);
    fprintf(report, "Yours:  %s.\n", text);
    give_up();
}

static const char *status_name(enum executor_status status)
{
    static const char *const names[] = {"EXECUTOR_OK", "EXECUTOR_FULL",
                                        "EXECUTOR_SHUT_DOWN", "EXECUTOR_NO_THREAD"};

    return (unsigned)status <= EXECUTOR_NO_THREAD ? names[status] : "some other value";
}

void expect_status(enum executor_status status, enum executor_status wanted)
{
    expect(status == wanted, "returned %s" SHOULD "return %s", status_name(status),
           status_name(wanted));
}

static pthread_mutex_t *fields_lock;

void try_schedules(void (*body)(void *), void *arg, pthread_mutex_t *lock)
{
    struct explore_options options = {.body = body,
                                      .arg = arg,
                                      .exhaustive = 1500,
                                      .preemptions = 2,
                                      .random = 1000,
                                      .seed = 1,
                                      .most_steps = 500000,
                                      .atomics = true};

    fields_lock = lock;
    print_to(cmockas_output);
    struct explore_result result = explore(options);
    print_to(READERS_OUTPUT);
    if (result.verdict == EXPLORE_PASSED)
        return;

    if (result.verdict == EXPLORE_BROKEN_PROMISE)
        fprintf(report, "Yours:  %s.\n", result.detail);
    else
        fprintf(report, "Yours:  %s\nShould: keep the rule that %c%s\n", result.detail,
                tolower((unsigned char)result.promise[0]), result.promise + 1);
    fputs("\nTime runs down the table, and the numbers are lines of your file.\n",
          report);
    explore_print_table(report, MOST_ROWS);
    fflush(report);

    /* Once more, so that the reader sees what they print in this schedule alone. */
    options.replay = result.schedule;
    explore(options);
    give_up();
}

static bool is_unlocked(void *lock)
{
    return explore_holder(lock) < 0;
}

void await_unlocked(void)
{
    explore_until(is_unlocked, fields_lock, EXPLORE_FOREVER, "the mutex");
}

void expect_unlocked(void)
{
    expect(explore_holder(fields_lock) != explore_self(),
           "returned with the mutex locked" SHOULD
           "unlock it, or the next thread will wait for ever");
}

void *use_shared(explore_at at, const volatile void *field)
{
    if (fields_lock && explore_holder(fields_lock) == explore_self())
        return (void *)field; /* no other thread can get at it */
    void *same = explore_atomic(at, "use", field);

    expect(!fields_lock,
           "used `%s` on line %d without holding the mutex" SHOULD
           "lock it first, even to read: another thread may be writing",
           at->arguments, at->line);
    return same;
}

static void answer_is_right(void **state)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

    (void)state;
    /* cmocka would catch these, but cannot recover from one on another thread. */
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        signal(crashes[i], SIG_DFL);
    print_to(READERS_OUTPUT);
    check();
    print_to(cmockas_output);
    clear_report();
    fputs("solved\n", report);
    fflush(report);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(answer_is_right)};

    if (argc != 2 || !(report = fopen(argv[1], "w")))
        die(EXIT_BAD_INPUT, "run this through: make exercise EX=4.1");
    setvbuf(stdout, NULL, _IONBF, 0);
    cmockas_output = dup(STDOUT_FILENO);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
