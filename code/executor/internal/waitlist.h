/* Threads that wait for something, in order of arrival. It does the job of a condition
 * variable, except that we choose who wakes and which clock tells the time. The mutex
 * that guards the condition guards the list too. */
#ifndef EXECUTOR_WAITLIST_H
#define EXECUTOR_WAITLIST_H

#include "os.h"

struct waiter {
    struct executor_parker *parker;
    struct waiter *older, *newer;
    uint64_t ticket;
    const void *subject;
    bool listed;
};

struct waitlist {
    struct waiter *oldest, *newest;
    uint64_t tickets;
};

/* A thread keeps its ticket if it wakes for nothing, and with it its place in line. */
struct wait_state {
    int64_t deadline;
    uint64_t ticket;     /* 0 until it first waits */
    const void *subject; /* what it waits for, on a list shared with other waits */
    struct executor_parker *parker; /* its own, or NULL to make one for each wait */
};

/* These two read the clock only if the time is finite. */
int64_t executor__deadline_after(const struct executor_clock *clock, int64_t ms);

static inline bool has_passed(const struct executor_clock *clock, int64_t deadline)
{
    return deadline != EXECUTOR_FOREVER && clock->now(clock->data) > deadline;
}

/* Releases the lock while it waits. Returns true if woken, false at the deadline. */
bool executor__wait(struct waitlist *list, pthread_mutex_t *lock,
                    const struct executor_clock *clock, struct wait_state *wait);

/* Whoever removes another thread's waiter must unpark it, with or without the lock. */
void executor__waitlist_remove(struct waitlist *list, struct waiter *waiter);

/* Returns false if nobody was waiting. */
bool executor__wake_oldest(struct waitlist *list, const struct executor_clock *clock);

/* Returns how many it woke. */
size_t executor__wake_all(struct waitlist *list, const struct executor_clock *clock);

void executor__wake_about(struct waitlist *list, const struct executor_clock *clock,
                          const void *subject);

#endif
