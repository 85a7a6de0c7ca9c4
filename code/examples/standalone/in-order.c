/* Results in order, with bounded memory: prints the squares of 1 to 1,000. */
#include <executor.h>
#include <stdio.h>

enum {
    WINDOW = 32
};

struct item {
    long number;
    struct executor_future *future;
};

static int square(void *item, void **value)
{
    (void)value;
    ((struct item *)item)->number *= ((struct item *)item)->number;
    return 0;
}

static enum executor_status print_squares(struct executor *pool, long count)
{
    enum executor_status status = EXECUTOR_OK;
    struct item window[WINDOW];
    long sent = 0;

    for (long printed = 0;; printed++) {
        while (status == EXECUTOR_OK && sent < count && sent < printed + WINDOW) {
            struct item *item = &window[sent % WINDOW];

            item->number = sent + 1;
            status = executor_call(pool, square, item, &item->future);
            sent += status == EXECUTOR_OK;
        }
        if (printed == sent)
            return status;
        struct item *oldest = &window[printed % WINDOW];
        executor_future_wait(oldest->future, EXECUTOR_FOREVER, NULL);
        executor_future_release(oldest->future);
        printf("%ld\n", oldest->number);
    }
}

int main(void)
{
    struct executor_config config = executor_defaults();
    struct executor *pool;
    enum executor_status status = executor_create(&pool, &config);

    if (status == EXECUTOR_OK)
        status = print_squares(pool, 1000);
    executor_destroy(pool);
    if (status != EXECUTOR_OK)
        fprintf(stderr, "in-order: %s\n", executor_strerror(status));
    return status != EXECUTOR_OK || fflush(stdout) != 0 || ferror(stdout);
}
