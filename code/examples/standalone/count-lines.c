/* Counts the lines of the files named on standard input, four files at a time. Once
 * the names end, it allows SECONDS for the work that is left. */
#include <executor.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_size_t files_counted, total_lines; /* every worker adds to these */

static void count_file(void *path)
{
    FILE *file = fopen(path, "r");
    size_t lines = 0, length;
    char block[4096];

    if (!file) {
        perror(path);
        return;
    }
    while (!executor_stop_requested() && (length = fread(block, 1, sizeof block, file)))
        for (size_t i = 0; i < length; i++)
            lines += block[i] == '\n';
    if (ferror(file)) {
        perror(path);
    } else if (feof(file)) {
        total_lines += lines;
        files_counted++;
    } else {
        fprintf(stderr, "%s: stopped at the deadline\n", (char *)path);
    }
    fclose(file);
}

/* Called once for every task that the pool took, whether or not it ran. */
static void file_done(void *path, enum executor_outcome outcome)
{
    if (outcome != EXECUTOR_RAN)
        fprintf(stderr, "%s: not started by the deadline\n", (char *)path);
    free(path);
}

static struct executor *start_pool(void)
{
    struct executor_config config = executor_defaults();
    struct executor *pool;

    config.core_threads = config.max_threads = 4;
    config.queue_capacity = 64;
    config.policy = EXECUTOR_BLOCK;  /* a full pool slows the reading of names, */
    config.block_timeout_ms = 10000; /* and a stuck one returns EXECUTOR_FULL */

    enum executor_status status = executor_create(&pool, &config);
    if (status != EXECUTOR_OK)
        fprintf(stderr, "count-lines: %s\n",
                status == EXECUTOR_INVALID ? executor_config_problem(&config)
                                           : executor_strerror(status));
    return pool;
}

/* Returns how many names there were. */
static size_t submit_names(struct executor *pool)
{
    for (size_t names = 0;; names++) {
        char *path = NULL; /* getline allocates a new one for each task */
        size_t size = 0;

        if (getline(&path, &size, stdin) < 0) {
            free(path);
            return names;
        }
        path[strcspn(path, "\n")] = '\0';

        enum executor_status status =
            executor_submit(pool, count_file, path, file_done);
        if (status != EXECUTOR_OK) { /* refused: the path is still ours */
            fprintf(stderr, "%s: %s\n", path, executor_strerror(status));
            free(path);
        }
    }
}

static void stop_pool(struct executor *pool, int64_t deadline_ms)
{
    executor_shutdown(pool);
    if (executor_await(pool, deadline_ms) != EXECUTOR_OK)
        executor_shutdown_now(pool, NULL, NULL); /* queued tasks go to file_done */
    if (executor_await(pool, 1000) == EXECUTOR_OK)
        executor_destroy(pool);
    else /* destroy would wait for it, so leave the pool to the process's exit */
        fputs("count-lines: a task is stuck\n", stderr);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long seconds = argc == 2 ? strtol(argv[1], &end, 10) : -1;

    if (seconds < 0 || seconds > 86400 || end == argv[1] || *end) {
        fputs("usage: count-lines SECONDS <names, with SECONDS 0 to 86400\n", stderr);
        return 2;
    }
    struct executor *pool = start_pool();
    if (!pool)
        return 1;
    size_t names = submit_names(pool);
    stop_pool(pool, 1000 * (int64_t)seconds);

    size_t counted = files_counted, lines = total_lines;
    printf("%zu lines in %zu of %zu files\n", lines, counted, names);
    return counted < names || ferror(stdin) || fflush(stdout) != 0 || ferror(stdout);
}
