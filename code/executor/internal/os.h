/* What the pool needs from the system beyond mutexes. Port os.c and the rest follows.
 */
#ifndef EXECUTOR_OS_H
#define EXECUTOR_OS_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

/* Starts a joinable thread that takes no asynchronous signals. Returns 0 or errno. */
int executor_os_start_thread(pthread_t *thread, size_t stack_size,
                             void *(*body)(void *), void *arg);

/* Names the calling thread, shortening the prefix if both parts do not fit. */
void executor_os_name_thread(const char *prefix, const char *number);

/* Nanoseconds on the monotonic clock. */
int64_t executor_os_now(void);

size_t executor_os_smallest_stack(void);

#endif
