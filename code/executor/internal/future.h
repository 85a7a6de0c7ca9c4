/* A future is a task whose `run` keeps the result and whose `done` announces it.
 *
 * Its progress is one atomic word. The outcome in it is decided once and each flag is
 * set once, so of two threads that race, exactly one sees the other's change. A lock is
 * needed only when somebody waits or cancels. */
#ifndef EXECUTOR_FUTURE_H
#define EXECUTOR_FUTURE_H

#include "waitlist.h"

#include <stdatomic.h>

/* What the futures of one pool share. They may outlive the pool, so it has a count of
 * holders. Most futures never join that count: until one is complete, its pool is alive
 * and holds the group for it. One that may need the group later takes a hold first. */
struct future_group {
    atomic_size_t holders;
    pthread_mutex_t lock;  /* guards the next four; taken before a pool's locks */
    struct executor *pool; /* NULL once it is destroyed */
    struct waitlist waiters;
    struct slab *slab; /* where the next future comes from, */
    size_t unused;     /* if this is not 0 */
    struct executor_clock clock;
    executor_error_fn *on_unread_error;
    void *error_data;
    _Atomic uint64_t failed, unread_errors;
};

enum {
    FUTURE_OUTCOME = 7,       /* these bits hold the outcome, */
    FUTURE_DECIDED = 1 << 3,  /* once this is set; EXECUTOR_RAN means "has started" */
    FUTURE_COMPLETE = 1 << 4, /* the result is final, and waiters may have it */
    FUTURE_WATCHED = 1 << 5,  /* a waiter or a cancel is using the group */
    FUTURE_HOLDS_GROUP = 1 << 6,
    FUTURE_SLOT_FREED = 1 << 7, /* no pool counts it as in flight any more */
    FUTURE_STOP = 1 << 8,       /* it was cancelled after it had started */
    FUTURE_FAILED = 1 << 9,     /* it returned an error */
    FUTURE_READ = 1 << 10,      /* that error has reached a waiter */
    FUTURE_RELEASED = 1 << 11,  /* the user has no handle on it */
    FUTURE_UNREAD = 1 << 12,    /* it failed after that, so its `done` must report it */
    FUTURE_HOLDER = 1 << 13,    /* the bits from here up count its holders */
};

struct executor_future {
    atomic_uint state;
    int error;
    executor_call_fn *call;
    void *arg_then_value;
    struct future_group *group; /* of the pool that made it */
    struct slab *slab;

    /* The group of the pool that took it, or NULL. If on_reject has passed it to
     * another pool, the future has a hold on that group too. */
    struct future_group *_Atomic host;
    struct executor_task *place; /* in the host's buffer, or NULL; under its locks */
    struct worker *sleeper; /* while its task is in executor_sleep; under group->lock */
};

/* What a thread is in the middle of. A worker has one frame for its whole life. Running
 * a future adds another, and so does handing back a queue. */
struct frame {
    struct worker *worker; /* NULL on a thread that belongs to no pool */
    struct executor_future *future;
    struct executor *handing_back;
    const struct frame *outer;
};

/* The innermost frame, or NULL. This is the library's only global variable. */
extern _Thread_local const struct frame *executor__frame;

static inline struct worker *current_worker(void)
{
    return executor__frame ? executor__frame->worker : NULL;
}

/* NULL if there is no memory. The pool has the first hold, and ends it by closing. */
struct future_group *executor__group_create(struct executor *pool,
                                            const struct executor_config *config);
void executor__group_close(struct future_group *group);
void executor__group_release(struct future_group *group);

/* NULL if there is no memory. Its task has one hold on it, and a handle has another. */
struct executor_future *executor__future_create(struct future_group *group,
                                                executor_call_fn *call, void *arg,
                                                bool with_handle);

/* Ends one hold; the last frees the future. */
void executor__future_let_go(struct executor_future *future);

/* Frees a future whose task was refused, whatever its holds. */
void executor__future_free(struct executor_future *future);

/* Its task's `run` and `done`. */
void executor__future_run(void *arg);
void executor__future_done(void *arg, enum executor_outcome outcome);

/* Lets the future use its group for the rest of its life. The group must be alive. */
void executor__future_hold_group(struct executor_future *future);

/* Returns false if the future is complete. Otherwise its group is now safe to use. */
bool executor__future_watch(struct executor_future *future);

/* Needs a watched future. Makes it complete, and wakes its waiters. */
void executor__future_announce(struct executor_future *future);

static inline unsigned future_state(struct executor_future *future)
{
    return atomic_load(&future->state);
}

static inline enum executor_outcome future_outcome(unsigned state)
{
    return (enum executor_outcome)(state & FUTURE_OUTCOME);
}

/* The first to propose an outcome decides it. Returns the one that was decided. */
static inline enum executor_outcome future_decide(struct executor_future *future,
                                                  enum executor_outcome proposed)
{
    unsigned state = future_state(future);

    while (!(state & FUTURE_DECIDED))
        if (atomic_compare_exchange_weak(&future->state, &state,
                                         state | FUTURE_DECIDED | (unsigned)proposed))
            return proposed;
    return future_outcome(state);
}

/* Sets a flag. Returns true if this was the call that set it. */
static inline bool future_set(struct executor_future *future, unsigned flag)
{
    return !(atomic_fetch_or(&future->state, flag) & flag);
}

/* After its `run`: will its `done` call the user's on_unread_error? */
static inline bool future_will_call_hook(struct executor_future *future)
{
    return (future_state(future) & FUTURE_UNREAD) && future->group->on_unread_error;
}

#endif
