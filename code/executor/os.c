#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for pthread_setname_np and sem_clockwait */
#endif
#include "internal/os.h"
#include "internal/waitlist.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    NS_PER_SECOND = 1000000000
};

int64_t executor_os_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static int64_t system_now(void *data)
{
    (void)data;
    return executor_os_now();
}

static bool system_park(void *data, struct executor_parker *parker, int64_t deadline)
{
    struct timespec until = {deadline / NS_PER_SECOND, deadline % NS_PER_SECOND};
    int result;

    (void)data;
    if (deadline != EXECUTOR_FOREVER && deadline <= executor_os_now())
        return sem_trywait(&parker->permit) == 0; /* the kernel would still nap */
    do {
        result = deadline / NS_PER_SECOND > INT32_MAX /* 68 years; fits any time_t */
                     ? sem_wait(&parker->permit)
                     : sem_clockwait(&parker->permit, CLOCK_MONOTONIC, &until);
    } while (result != 0 && errno == EINTR);
    return result == 0;
}

static void system_unpark(void *data, struct executor_parker *parker)
{
    (void)data;
    sem_post(&parker->permit);
}

struct executor_clock executor_system_clock(void)
{
    return (struct executor_clock){system_now, system_park, system_unpark, NULL};
}

/* A thread inherits its creator's mask, so it is never open to signals, even briefly.
 * Faults stay unblocked: blocked, they would kill the process past any crash handler.
 */
static void block_asynchronous_signals(sigset_t *previous)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;

    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, previous);
}

int executor_os_start_thread(pthread_t *thread, size_t stack_size,
                             void *(*body)(void *), void *arg)
{
    pthread_attr_t attributes;
    sigset_t previous;
    int error = pthread_attr_init(&attributes);

    if (error)
        return error;
    if (stack_size > 0)
        error = pthread_attr_setstacksize(&attributes, stack_size);
    if (!error) {
        block_asynchronous_signals(&previous);
        error = pthread_create(thread, &attributes, body, arg);
        pthread_sigmask(SIG_SETMASK, &previous, NULL);
    }
    pthread_attr_destroy(&attributes);
    return error;
}

void executor_os_name_thread(const char *prefix, const char *number)
{
    char name[16]; /* Linux's limit */
    int room = (int)sizeof name - 1 - (int)strlen(number);

    if (snprintf(name, sizeof name, "%.*s%s", room > 0 ? room : 0, prefix, number) > 0)
        pthread_setname_np(pthread_self(), name);
}

size_t executor_os_smallest_stack(void)
{
    return (size_t)PTHREAD_STACK_MIN;
}
