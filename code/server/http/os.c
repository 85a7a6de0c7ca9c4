#define _GNU_SOURCE
#include "os.h"
#include "must.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

int wakeup_create(void)
{
    int wakeup = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);

    if (wakeup < 0)
        die(EXIT_NO_RESOURCES, "cannot make an eventfd: %s", strerror(errno));
    return wakeup;
}

void wakeup_set(int wakeup)
{
    eventfd_write(wakeup, 1);
}

void wakeup_clear(int wakeup)
{
    eventfd_t count;

    eventfd_read(wakeup, &count);
}

/* POLLRDHUP sees a close even behind unread bytes, which a peeking read does not. */
bool wait_for_hang_up(int socket, int wakeup, int64_t ms)
{
    struct pollfd watched[] = {{socket, .events = POLLRDHUP},
                               {wakeup, .events = POLLIN}};

    return poll(watched, 2, ms < INT_MAX ? (int)ms : INT_MAX) > 0 && watched[0].revents;
}

int hang_ups_create(void)
{
    int set = epoll_create1(EPOLL_CLOEXEC);

    if (set < 0)
        die(EXIT_NO_RESOURCES, "cannot make an epoll set: %s", strerror(errno));
    return set;
}

/* If this fails, the hang-up is noticed later, when the request gets a thread. */
void hang_ups_watch(int set, int socket, void *owner)
{
    epoll_ctl(set, EPOLL_CTL_ADD, socket,
              &(struct epoll_event){EPOLLRDHUP | EPOLLONESHOT, .data.ptr = owner});
}

void hang_ups_forget(int set, int socket)
{
    epoll_ctl(set, EPOLL_CTL_DEL, socket, NULL);
}

void *hang_ups_next(int set)
{
    struct epoll_event event;

    return epoll_wait(set, &event, 1, 0) == 1 ? event.data.ptr : NULL;
}

/* If the system says no, the server is only slower. */
void wake_without_preempting(void *unused)
{
    (void)unused;
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

uint64_t random_seed(void)
{
    uint64_t seed = 0;

    if (getentropy(&seed, sizeof seed) != 0)
        die(EXIT_FAILURE, "no random seed: %s; give --seed", strerror(errno));
    return seed;
}
