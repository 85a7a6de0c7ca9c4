#include "store.h"
#include "must.h"

#include <stdlib.h>

static size_t more_room(size_t room)
{
    return room ? 2 * room : 64;
}

void agenda_add(struct agenda *agenda, int64_t time, size_t subject)
{
    if (agenda->count == agenda->room) {
        agenda->room = more_room(agenda->room);
        agenda->events =
            must_reallocate(agenda->events, agenda->room, sizeof *agenda->events);
    }

    size_t hole = agenda->count++;
    for (; hole > 0 && agenda->events[(hole - 1) / 2].time > time;
         hole = (hole - 1) / 2)
        agenda->events[hole] = agenda->events[(hole - 1) / 2];
    agenda->events[hole] = (struct event){time, subject};
}

size_t agenda_take(struct agenda *agenda)
{
    struct event *events = agenda->events;
    size_t subject = events[0].subject;
    struct event last = events[--agenda->count];
    size_t hole = 0;

    for (size_t child = 1; child < agenda->count; child = 2 * hole + 1) {
        child += events[child + 1].time < events[child].time; /* at worst, `last` */
        if (last.time <= events[child].time)
            break;
        events[hole] = events[child];
        hole = child;
    }
    events[hole] = last;
    return subject;
}

size_t roster_add(struct roster *roster, struct client client)
{
    size_t number = roster->first_free;

    if (number)
        roster->first_free = roster->seats[number].next_free;
    else
        number = ++roster->used;
    if (number > SIM_MOST_BACKLOG)
        die(EXIT_BAD_INPUT,
            "simulate: the backlog passed %d tasks; bound --queue or shorten "
            "--duration",
            SIM_MOST_BACKLOG);
    if (number >= roster->room) {
        roster->room = more_room(roster->room);
        roster->seats =
            must_reallocate(roster->seats, roster->room, sizeof *roster->seats);
    }
    roster->seats[number].client = client;
    return number;
}

void roster_remove(struct roster *roster, size_t number)
{
    roster->seats[number].next_free = roster->first_free;
    roster->first_free = number;
}

void pool_make_room(struct model *model)
{
    if (model->load.threads > SIM_MOST_THREADS)
        die(EXIT_BAD_INPUT, "simulate: the pool passed %d threads; lower --max",
            SIM_MOST_THREADS);
    if (model->load.threads + 1 >= model->thread_room) {
        struct model_thread *old = model->threads;
        size_t room = more_room(model->thread_room);

        model_move_threads(model, must_allocate(room, sizeof *old), room);
        free(old);
    }
    if (rules_queued(model->load) == model->queue_room) {
        size_t *old = model->queue;
        size_t room = more_room(model->queue_room);

        model_move_queue(model, must_allocate(room, sizeof *old), room);
        free(old);
    }
}

struct model pool_create(const struct executor_config *config)
{
    struct model model = {
        .limits = {.core = config->core_threads,
                   .max = config->max_threads,
                   .queue = config->queue_capacity,
                   .threads_first = config->growth == EXECUTOR_THREADS_FIRST,
                   .core_timeout = config->core_timeout},
        .policy = (enum model_policy)config->policy,
        .keep_alive = config->keep_alive_ms * SIM_MS,
        .threads = must_allocate(1, sizeof(struct model_thread)),
        .thread_room = 1,
    };

    while (config->prestart && !model_prestart(&model, 0))
        pool_make_room(&model);
    return model;
}

void pool_free(struct model *model)
{
    free(model->threads);
    free(model->queue);
}
