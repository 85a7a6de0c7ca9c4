/* Ending a program with a message, for errors that it cannot work around. */
#ifndef SUPPORT_MUST_H
#define SUPPORT_MUST_H

#include <executor.h>

enum {
    EXIT_BAD_INPUT = 2,
    EXIT_NO_RESOURCES = 3, /* the machine ran out of threads or memory */
};

/* Prints one line on standard error and exits. */
_Noreturn void die(int exit_status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Exits unless the status is 0. */
void must(enum executor_status status);

/* Takes the result of pthread_create. Exits unless it is 0, naming the limits. */
void must_start(int error);

/* Call this first. If standard output cannot be written, on a full disk for instance,
 * the program will fail: a result that was cut short must not look complete. */
void must_write_output(void);

/* Zeroed memory, or exits. */
void *must_allocate(size_t count, size_t size);

/* Resizes memory, or exits. What is added is not zeroed. */
void *must_reallocate(void *memory, size_t count, size_t size);

#endif
