/* All that the simulator needs from its host. A build with no libc supplies these three
 * in place of memory.c. If memory runs out they end the program, and do not return. */
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include <stddef.h>

/* Zeroed memory. */
void *sim_allocate(size_t count, size_t size);

/* Resizes memory, which may be NULL. What is added need not be zeroed. */
void *sim_reallocate(void *memory, size_t count, size_t size);

void sim_free(void *memory);

/* The capacity to give an array that is full. */
static inline size_t sim_next_capacity(size_t capacity)
{
    return capacity ? 2 * capacity : 64;
}

#endif
