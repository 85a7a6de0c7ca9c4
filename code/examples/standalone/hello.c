#include <executor.h>
#include <stdio.h>

static void square(void *number)
{
    *(int *)number *= *(int *)number;
}

int main(void)
{
    struct executor_config config = executor_defaults();
    struct executor *pool;
    int numbers[] = {1, 2, 3, 4};

    config.policy = EXECUTOR_BLOCK; /* a batch waits for room */
    enum executor_status status = executor_create(&pool, &config);
    for (int i = 0; i < 4 && status == EXECUTOR_OK; i++)
        status = executor_execute(pool, square, &numbers[i]);
    executor_destroy(pool); /* waits for every task that the pool took */

    if (status != EXECUTOR_OK) {
        fprintf(stderr, "hello: %s\n", executor_strerror(status));
        return 1;
    }
    printf("squares: %d %d %d %d\n", numbers[0], numbers[1], numbers[2], numbers[3]);
    return fflush(stdout) != 0 || ferror(stdout);
}
