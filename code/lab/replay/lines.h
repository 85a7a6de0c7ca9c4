/* Reading a text file a line at a time, and blaming a line of it. */
#ifndef LAB_LINES_H
#define LAB_LINES_H

#include <stdio.h>

enum {
    MOST_LINE_BYTES = 4096,
    MOST_FILE_BYTES = 16000000,
};

struct position {
    const char *path;
    size_t line;
};

/* Prints "FILE:LINE: cause" on standard error and exits with status 2. */
_Noreturn void die_at(struct position where, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

struct source {
    FILE *file;
    struct position where; /* of the line that was read last */
    size_t bytes_read;
    char text[MOST_LINE_BYTES + 1];
};

/* Opens a file, or exits. The path "-" is standard input. */
void source_open(struct source *source, const char *path);

/* The next line without its # comment, or NULL at the end. What is left is printable
 * ASCII and tabs, so it is safe to quote in a message. Exits if it cannot be read. */
char *source_next_line(struct source *source);

void source_close(struct source *source);

#endif
