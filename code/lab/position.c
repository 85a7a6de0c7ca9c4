#include "lab/position.h"
#include "must.h"

#include <stdarg.h>
#include <stdio.h>

void die_at(struct position where, const char *format, ...)
{
    char cause[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    die(EXIT_BAD_INPUT, "%s:%zu: %s", where.path, where.line, cause);
}
