#include "arena.h"
#include "must.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_UNITS = 1024
};

struct block {
    struct block *next;
    size_t used, capacity;
    max_align_t units[];
};

struct arena lasting, per_file;

void *arena_allocate(struct arena *arena, size_t size)
{
    size_t units = size / sizeof(max_align_t) + 1;
    struct block *block = arena->blocks;

    if (!block || block->capacity - block->used < units) {
        size_t capacity = units > BLOCK_UNITS ? units : BLOCK_UNITS;

        block = must_allocate(1, sizeof *block + capacity * sizeof(max_align_t));
        block->capacity = capacity;
        block->next = arena->blocks;
        arena->blocks = block;
    }
    block->used += units;
    return &block->units[block->used - units];
}

char *arena_copy(struct arena *arena, const char *text, size_t length)
{
    return memcpy(arena_allocate(arena, length + 1), text, length);
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct block *block = arena->blocks;

        arena->blocks = block->next;
        free(block);
    }
}
