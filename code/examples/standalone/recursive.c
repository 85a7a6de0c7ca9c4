/* Recursive work: visits a tree of eight levels, in which a node has four children. */
#include <executor.h>
#include <stdatomic.h>
#include <stdio.h>

static struct executor *pool;
static int children_at_level[] = {4, 4, 4, 4, 4, 4, 4, 0};
static atomic_long visited;

/* NOLINTBEGIN(misc-no-recursion): no deeper than the tree */

static void visit(void *arg)
{
    int *children = arg;

    visited++;
    for (int i = 0; i < *children; i++)
        if (executor_execute(pool, visit, children + 1) != EXECUTOR_OK)
            visit(children + 1); /* refused, so do it here */
}

/* NOLINTEND(misc-no-recursion) */

int main(void)
{
    struct executor_config config = executor_defaults();
    enum executor_status status = executor_create(&pool, &config);

    if (status != EXECUTOR_OK) {
        fprintf(stderr, "recursive: %s\n", executor_strerror(status));
        return 1;
    }
    visit(children_at_level);
    executor_wait_idle(pool, EXECUTOR_FOREVER); /* a closed pool takes no children */
    executor_destroy(pool);
    printf("%ld nodes\n", (long)visited);
    return fflush(stdout) != 0 || ferror(stdout);
}
