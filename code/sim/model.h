/* A pool without threads. It keeps track of which task is where, and leaves every
 * decision to the executor's own rules. It needs no libc and allocates nothing, so the
 * same file runs in the simulator and, as WebAssembly, in the playground. */
#ifndef LAB_MODEL_H
#define LAB_MODEL_H

#include "executor/internal/rules.h"

#include <stdint.h>

/* The first four of the executor's policies, in the same order. */
enum model_policy {
    MODEL_ABORT,
    MODEL_CALLER_RUNS,
    MODEL_DISCARD,
    MODEL_DISCARD_OLDEST,
};

/* What a submit did. All but the last are in the order of a trace's results. */
enum model_result {
    MODEL_NEW_THREAD,
    MODEL_IDLE_THREAD,
    MODEL_QUEUED,
    MODEL_REJECTED,
    MODEL_RAN_ON_CALLER,
    MODEL_DISCARDED,
    MODEL_DISPLACED,  /* queued, and the oldest queued task was dropped */
    MODEL_NO_STORAGE, /* nothing changed: see model_move_threads and model_move_queue */
};

enum model_reason {
    BECAUSE_BELOW_CORE,
    BECAUSE_NO_THREAD,
    BECAUSE_THREAD_IDLE,
    BECAUSE_THREADS_FIRST,
    BECAUSE_QUEUE_HAS_ROOM,
    BECAUSE_QUEUE_FULL,
    BECAUSE_NO_QUEUE,
    BECAUSE_POOL_FULL,
    BECAUSE_SHUT_DOWN,
};

/* In the order of the executor's states. */
enum model_state {
    MODEL_OPEN,
    MODEL_DRAINING,
    MODEL_TERMINATED,
};

/* A task is any number but 0, chosen by the caller. A thread is known by its slot, from
 * 1 to `slots_used`; a slot is reused after its thread leaves. 0 means none. */
struct model_thread {
    bool alive;
    size_t task;         /* 0 while idle */
    int64_t idle_since;  /* in whatever unit the caller gives `now` and `keep_alive` */
    size_t newer, older; /* links in the list of idle threads, or of free slots */
};

/* Set the first two groups, leave the rest zero, and from then on only read it. */
struct model {
    struct limits limits;
    enum model_policy policy;
    int64_t keep_alive;

    struct model_thread *threads; /* threads[0] is the model's own, and starts zeroed */
    size_t thread_room;           /* elements, so one more than the threads it holds */
    size_t *queue;
    size_t queue_room;

    struct load load;
    bool shut_down;
    size_t slots_used, free_slot, queue_head;
};

struct model_decision {
    enum model_result result;
    enum model_reason reason;
    size_t thread;    /* the one that took the task */
    size_t displaced; /* with MODEL_DISPLACED */
};

#define MODEL_NEVER INT64_MAX

/* Starts idle threads up to core. Returns false if the storage ran out first. */
bool model_prestart(struct model *model, int64_t now);

struct model_decision model_submit(struct model *model, size_t task);

/* Ends a busy thread's task. Returns the queued task that it took next, or 0. */
size_t model_finish(struct model *model, size_t thread, int64_t now);

/* When the next idle thread will time out, or MODEL_NEVER. */
int64_t model_next_expiry(const struct model *model);

/* Retires the idle threads whose keep-alive has passed. */
void model_expire(struct model *model, int64_t now);

/* Returns false if the storage could not hold every thread that should start. */
bool model_resize(struct model *model, size_t core, size_t max);

void model_shutdown(struct model *model);

/* Also empties the queue; to learn what is handed back, read the queue first. Running
 * tasks are only asked to stop, so each still needs its model_finish. */
void model_shutdown_now(struct model *model);

enum model_state model_state(const struct model *model);

/* The task at this place in the queue; 0 is the head. */
size_t model_queued_task(const struct model *model, size_t place);

/* The thread that is running this task, or 0. */
size_t model_thread_of(const struct model *model, size_t task);

/* A reason in words, to follow "because". */
const char *model_reason_text(enum model_reason reason);

/* Each copies to larger storage, after which the old may be freed. */
void model_move_threads(struct model *model, struct model_thread *to, size_t room);
void model_move_queue(struct model *model, size_t *to, size_t room);

#endif
