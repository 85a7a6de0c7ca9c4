#include "model_storage.h"
#include "config.h"
#include "memory.h"

void model_reserve(struct model *model)
{
    if (model->load.threads + 1 >= model->thread_capacity) {
        struct model_thread *old = model->threads;
        size_t capacity = sim_next_capacity(model->thread_capacity);

        model_move_threads(model, sim_allocate(capacity, sizeof *old), capacity);
        sim_free(old);
    }
    if (rules_queued(model->load) == model->queue_capacity) {
        size_t *old = model->queue;
        size_t capacity = sim_next_capacity(model->queue_capacity);

        model_move_queue(model, sim_allocate(capacity, sizeof *old), capacity);
        sim_free(old);
    }
}

struct model model_create(const struct executor_config *config)
{
    struct model model = {
        .limits = rules_limits(config),
        .policy = config->policy,
        .keep_alive = config->keep_alive_ms * SIM_MS,
        .threads = sim_allocate(1, sizeof(struct model_thread)),
        .thread_capacity = 1,
    };

    while (config->prestart && !model_prestart(&model, 0))
        model_reserve(&model);
    return model;
}

void model_free(struct model *model)
{
    sim_free(model->threads);
    sim_free(model->queue);
}
