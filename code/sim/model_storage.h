/* A model whose arrays are allocated, and grow as they fill. */
#ifndef SIM_MODEL_STORAGE_H
#define SIM_MODEL_STORAGE_H

#include "model.h"

/* A model of a pool with these settings. Its times are nanoseconds. */
struct model model_create(const struct executor_config *config);
void model_free(struct model *model);

/* Makes sure that the model has storage for one more thread and one more queued task.
 */
void model_reserve(struct model *model);

#endif
