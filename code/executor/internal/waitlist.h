/* Threads that wait for something, in order of arrival. It does the job of a condition
 * variable, except that we choose who wakes and which clock tells the time. The mutex
 * that guards the condition guards the list too. */
#ifndef EXECUTOR_WAITLIST_H
#define EXECUTOR_WAITLIST_H

#include "../executor.h"

#include <pthread.h>
#include <semaphore.h>

struct executor_parker {
    sem_t permit;
    struct executor_parker *older, *newer;
    uint64_t ticket;
    const void *subject;
    bool listed;
};

struct waitlist {
    struct executor_parker *oldest, *newest;
    uint64_t tickets;
};

static inline int64_t deadline_after(const struct executor_clock *clock, int64_t ms)
{
    const int64_t ns_per_ms = 1000000;

    if (ms == EXECUTOR_FOREVER)
        return EXECUTOR_FOREVER;
    int64_t now = clock->now(clock->data);
    if (ms > (EXECUTOR_FOREVER - now) / ns_per_ms)
        return EXECUTOR_FOREVER;
    return ms > 0 ? now + ms * ns_per_ms : now;
}

/* Whoever removes another thread's parker must unpark it, with or without the lock. */
static inline void waitlist_remove(struct waitlist *list,
                                   struct executor_parker *parker)
{
    *(parker->older ? &parker->older->newer : &list->oldest) = parker->newer;
    *(parker->newer ? &parker->newer->older : &list->newest) = parker->older;
    parker->listed = false;
}

static inline void waitlist_insert(struct waitlist *list,
                                   struct executor_parker *parker)
{
    parker->older = list->newest;
    while (parker->older && parker->older->ticket > parker->ticket) {
        parker->newer = parker->older;
        parker->older = parker->older->older;
    }
    *(parker->older ? &parker->older->newer : &list->oldest) = parker;
    *(parker->newer ? &parker->newer->older : &list->newest) = parker;
    parker->listed = true;
}

/* A thread keeps its ticket if it wakes for nothing, and with it its place in line. */
struct wait {
    int64_t deadline;
    uint64_t ticket;     /* 0 until it first waits */
    const void *subject; /* what it waits for, on a list shared with other waits */
};

/* Releases the lock while it waits. Returns true if woken, false at the deadline. */
static inline bool waitlist_wait(struct waitlist *list, pthread_mutex_t *lock,
                                 const struct executor_clock *clock, struct wait *wait)
{
    if (wait->ticket == 0)
        wait->ticket = ++list->tickets;
    struct executor_parker self = {.ticket = wait->ticket, .subject = wait->subject};

    sem_init(&self.permit, 0, 0);
    waitlist_insert(list, &self);
    pthread_mutex_unlock(lock);
    bool woken = clock->park(clock->data, &self, wait->deadline);
    pthread_mutex_lock(lock);

    if (self.listed) {
        waitlist_remove(list, &self);
    } else if (!woken) {
        /* Chosen just as time ran out. `self` must live until the unpark lands. */
        pthread_mutex_unlock(lock);
        woken = clock->park(clock->data, &self, EXECUTOR_FOREVER);
        pthread_mutex_lock(lock);
    }
    sem_destroy(&self.permit);
    return woken;
}

static inline void waitlist_wake(struct waitlist *list,
                                 const struct executor_clock *clock,
                                 struct executor_parker *parker)
{
    waitlist_remove(list, parker);
    clock->unpark(clock->data, parker);
}

/* Returns false if nobody was waiting. */
static inline bool waitlist_wake_oldest(struct waitlist *list,
                                        const struct executor_clock *clock)
{
    if (!list->oldest)
        return false;
    waitlist_wake(list, clock, list->oldest);
    return true;
}

static inline void waitlist_wake_about(struct waitlist *list,
                                       const struct executor_clock *clock,
                                       const void *subject)
{
    struct executor_parker *next;

    for (struct executor_parker *parker = list->oldest; parker; parker = next) {
        next = parker->newer;
        if (parker->subject == subject)
            waitlist_wake(list, clock, parker);
    }
}

/* Returns how many it woke. */
static inline size_t waitlist_wake_all(struct waitlist *list,
                                       const struct executor_clock *clock)
{
    size_t count = 0;

    while (waitlist_wake_oldest(list, clock))
        count++;
    return count;
}

#endif
