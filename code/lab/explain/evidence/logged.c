#include "logged.h"
#include "lab/explain/strutil.h"

#define NAME_CHARACTERS LETTERS DIGITS "_-.$@/"

enum {
    LONGEST_NAME = 200
};

struct logged_pool *logged_pool_for(struct messages *messages, const char *kind,
                                    const char *name)
{
    struct logged_pool *pool = map_get(&messages->by_name, name);

    if (!pool) {
        pool = *messages->end = arena_allocate(&per_file, sizeof *pool);
        *pool = (struct logged_pool){.name = name, .kind = kind};
        messages->end = &pool->next;
        map_put(&messages->by_name, name, pool);
    }
    return pool;
}

void record_sighting(struct sighting *worst, struct sighting seen)
{
    size_t count = worst->count + 1;

    if (count == 1 || seen.active > worst->active ||
        (seen.active == worst->active && seen.waiting > worst->waiting))
        *worst = seen;
    worst->count = count;
}

const char *word_before(const char *line, const char *end)
{
    const char *start = end;

    while (start > line && end - start < LONGEST_NAME &&
           strchr(NAME_CHARACTERS, start[-1]))
        start--;
    return arena_copy(&per_file, start, (size_t)(end - start));
}

const char *line_start(const char *line, const char *end)
{
    while (end > line && end[-1] == ' ')
        end--;
    return arena_copy(&per_file, line, (size_t)(end - line));
}
