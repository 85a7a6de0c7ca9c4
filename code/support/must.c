#include "must.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

void die(int exit_status, const char *format, ...)
{
    va_list arguments;

    fflush(stdout);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _Exit(exit_status); /* other threads may be running, so skip the clean-up */
}

static void print_limit(int resource, const char *name, rlim_t unit)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        fprintf(stderr, "%s = %llu, ", name,
                (unsigned long long)(limit.rlim_cur / unit));
}

void must_start(int error)
{
    if (!error)
        return;
    fflush(stdout);
    fprintf(stderr, "this machine will not start another thread (%s); check ",
            strerror(error));
#ifdef RLIMIT_NPROC /* not in POSIX */
    print_limit(RLIMIT_NPROC, "the thread limit ulimit -u", 1);
#endif
    print_limit(RLIMIT_AS, "the address-space limit ulimit -v", 1024);
    print_limit(RLIMIT_DATA, "the data limit ulimit -d", 1024);
    die(EXIT_NO_RESOURCES, "and pids.max if this is a container");
}

void must(enum executor_status status)
{
    if (status == EXECUTOR_NO_THREAD)
        must_start(errno);
    if (status != EXECUTOR_OK)
        die(status == EXECUTOR_NO_MEMORY ? EXIT_NO_RESOURCES : EXIT_FAILURE,
            "executor: %s", executor_strerror(status));
}

static void check_output(void)
{
    /* If it was closed, the next file to be opened would receive the output. */
    if (fcntl(fileno(stdout), F_GETFD) < 0 || fflush(stdout) != 0 || ferror(stdout))
        die(EXIT_FAILURE, "cannot write to standard output");
}

void must_write_output(void)
{
    check_output();
    atexit(check_output);
}

void *must_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);

    if (!memory)
        die(EXIT_NO_RESOURCES, "out of memory");
    return memory;
}

void *must_reallocate(void *memory, size_t count, size_t size)
{
    void *moved = count <= SIZE_MAX / size ? realloc(memory, count * size) : NULL;

    if (!moved)
        die(EXIT_NO_RESOURCES, "out of memory");
    return moved;
}
