/* Memory that is freed all at once. */
#ifndef EXPLAIN_ARENA_H
#define EXPLAIN_ARENA_H

#include <stddef.h>

struct arena {
    struct block *blocks;
};

/* What the report needs, and what is needed only while one file is read. */
extern struct arena lasting, per_file;

/* Zeroed memory, or exits. */
void *arena_allocate(struct arena *arena, size_t size);

/* That many bytes, as a string. */
char *arena_copy(struct arena *arena, const char *text, size_t length);

void arena_free(struct arena *arena);

#endif
