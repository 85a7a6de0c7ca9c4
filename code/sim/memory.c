#include "memory.h"
#include "must.h"

#include <stdlib.h>

void *sim_allocate(size_t count, size_t size)
{
    return must_allocate(count, size);
}

void *sim_reallocate(void *memory, size_t count, size_t size)
{
    return must_reallocate(memory, count, size);
}

void sim_free(void *memory)
{
    free(memory);
}
