/* Output that never blocks its writer, even on a full pipe or a paused terminal.
 *
 * Lines go into a buffer, and a thread copies them to the descriptor. When the buffer
 * is full, new lines are dropped. Setting O_NONBLOCK on the descriptor itself would
 * also set it for the shell, and for every other process that shares it. */
#ifndef SERVER_LOG_H
#define SERVER_LOG_H

#include <stdio.h>

/* A stream whose lines are copied to `descriptor`. Exits if it cannot make one. */
FILE *log_open(int descriptor);

/* Waits up to half a second for the last lines to be written, and frees the stream. */
void log_close(FILE *log);

#endif
