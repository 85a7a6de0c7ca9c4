#include "internal/waitlist.h"

int64_t executor__deadline_after(const struct executor_clock *clock, int64_t ms)
{
    const int64_t ns_per_ms = 1000000;

    if (ms == EXECUTOR_FOREVER)
        return EXECUTOR_FOREVER;
    int64_t now = clock->now(clock->data);
    if (ms > (EXECUTOR_FOREVER - now) / ns_per_ms)
        return EXECUTOR_FOREVER;
    return ms > 0 ? now + ms * ns_per_ms : now;
}

static void insert(struct waitlist *list, struct waiter *waiter)
{
    waiter->older = list->newest;
    while (waiter->older && waiter->older->ticket > waiter->ticket) {
        waiter->newer = waiter->older;
        waiter->older = waiter->older->older;
    }
    *(waiter->older ? &waiter->older->newer : &list->oldest) = waiter;
    *(waiter->newer ? &waiter->newer->older : &list->newest) = waiter;
    waiter->listed = true;
}

void executor__waitlist_remove(struct waitlist *list, struct waiter *waiter)
{
    *(waiter->older ? &waiter->older->newer : &list->oldest) = waiter->newer;
    *(waiter->newer ? &waiter->newer->older : &list->newest) = waiter->older;
    waiter->listed = false;
}

static bool park(struct waiter *self, pthread_mutex_t *lock,
                 const struct executor_clock *clock, int64_t deadline)
{
    pthread_mutex_unlock(lock);
    bool woken = clock->park(clock->data, self->parker, deadline);
    pthread_mutex_lock(lock);
    return woken;
}

bool executor__wait(struct waitlist *list, pthread_mutex_t *lock,
                    const struct executor_clock *clock, struct wait_state *wait)
{
    if (wait->ticket == 0)
        wait->ticket = ++list->tickets;
    struct executor_parker temporary;
    struct waiter self = {.parker = wait->parker ? wait->parker : &temporary,
                          .ticket = wait->ticket,
                          .subject = wait->subject};

    if (!wait->parker)
        executor__parker_init(&temporary);
    insert(list, &self);
    bool woken = park(&self, lock, clock, wait->deadline);
    if (self.listed)
        executor__waitlist_remove(list, &self);
    else if (!woken) /* chosen just as time ran out: stay until the unpark lands */
        woken = park(&self, lock, clock, EXECUTOR_FOREVER);
    if (!wait->parker)
        executor__parker_destroy(&temporary);
    return woken;
}

static void wake(struct waitlist *list, const struct executor_clock *clock,
                 struct waiter *waiter)
{
    executor__waitlist_remove(list, waiter);
    clock->unpark(clock->data, waiter->parker);
}

bool executor__wake_oldest(struct waitlist *list, const struct executor_clock *clock)
{
    if (!list->oldest)
        return false;
    wake(list, clock, list->oldest);
    return true;
}

size_t executor__wake_all(struct waitlist *list, const struct executor_clock *clock)
{
    size_t count = 0;

    while (executor__wake_oldest(list, clock))
        count++;
    return count;
}

void executor__wake_about(struct waitlist *list, const struct executor_clock *clock,
                          const void *subject)
{
    struct waiter *next;

    for (struct waiter *waiter = list->oldest; waiter; waiter = next) {
        next = waiter->newer;
        if (waiter->subject == subject)
            wake(list, clock, waiter);
    }
}
