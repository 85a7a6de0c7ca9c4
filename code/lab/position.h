/* A place in an input file, and an error message that names it. */
#ifndef LAB_POSITION_H
#define LAB_POSITION_H

#include <stddef.h>

struct position {
    const char *path;
    size_t line;
};

/* Prints "FILE:LINE: cause" on standard error and exits with status 2. */
_Noreturn void die_at(struct position where, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
