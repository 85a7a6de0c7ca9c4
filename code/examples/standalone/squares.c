#include "../pools/smallest-pool.h"

#include <stdio.h>

static void square(void *arg)
{
    int *number = arg;

    *number *= *number;
}

int main(void)
{
    int numbers[] = {1, 2, 3, 4, 5};
    struct smallest_pool pool;
    int error = 0;

    if (smallest_start(&pool, 4) != 0)
        return 1;
    for (int i = 0; i < 5 && !error; i++)
        error = smallest_submit(&pool, square, &numbers[i]);
    smallest_stop(&pool);

    for (int i = 0; i < 5 && !error; i++)
        printf("%d\n", numbers[i]);
    return error || fflush(stdout) != 0 || ferror(stdout);
}
