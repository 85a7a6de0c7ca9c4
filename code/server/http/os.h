/* The server's Linux-only calls. */
#ifndef SERVER_OS_H
#define SERVER_OS_H

#include <stdbool.h>
#include <stdint.h>

/* A wakeup is a descriptor that is readable from when it is set until it is cleared. */
int wakeup_create(void);
void wakeup_set(int wakeup);
void wakeup_clear(int wakeup);

/* Waits up to `ms`, or until the wakeup is set. Returns true if the peer has closed. */
bool wait_for_hang_up(int socket, int wakeup, int64_t ms);

/* A set of sockets, which is readable when the peer of any of them has closed. */
int hang_ups_create(void);
void hang_ups_watch(int set, int socket, void *owner);
void hang_ups_forget(int set, int socket);

/* The owner of a socket whose peer has closed, or NULL. Reports each one once. */
void *hang_ups_next(int set);

/* A start hook for workers. A woken worker would take the processor from the loop, run
 * one task and sleep again. After this it waits, and finds several tasks to run. */
void wake_without_preempting(void *unused);

uint64_t random_seed(void);

#endif
