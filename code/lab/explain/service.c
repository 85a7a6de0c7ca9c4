#include "service.h"
#include "findings.h"
#include "inputs.h"
#include "strutil.h"

static size_t connections_of(const struct report *report, const struct pool *user)
{
    size_t count = 0;
    long size = 0;

    for (const struct pool *pool = report->pools; pool; pool = pool->next) {
        if (pool->type == CONNECTIONS && pool->application == user->application) {
            size = pool->max.value;
            count++;
        }
    }
    return count == 1 && size > 0 && size < UNBOUNDED ? (size_t)size : 0;
}

struct service_pool service_pool_find(const char *path, const char *profile,
                                      const char *name)
{
    struct project *project = project_create();
    const struct pool *found = NULL;
    const char *names = "";
    size_t count = 0;

    project_add_path(project, path, YAML);
    read_applications(project, profile);
    settle_limits(project->report);
    for (const struct pool *pool = project->report->pools; pool; pool = pool->next) {
        if (pool->type == CONNECTIONS)
            continue;
        names = formatted("%.500s%s%s", names, *names ? ", " : "", pool->name);
        if (!name || equals(name, pool->name) || equals(name, pool->kind)) {
            found = pool;
            count++;
        }
    }
    if (count != 1)
        refuse((struct place){path, 0}, "%s%s",
               *names ? "name exactly one of its pools: "
                      : "no pool's settings were found",
               names);

    struct service_pool result = {
        printable(found->name), .virtual_threads = found->virtual_threads,
        .blocks_at_limit = found->blocks_at_limit,
        .connections = connections_of(project->report, found)};
    if (!pool_config(found, &result.config) || executor_config_problem(&result.config))
        refuse(found->place,
               "a limit of %s is unknown or impossible; see poollab explain",
               found->name);
    return result;
}
