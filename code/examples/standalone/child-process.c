/* Runs the command in its arguments from a task, with no signals blocked. */
#include <errno.h>
#include <executor.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

extern char **environ;

static int spawn_unblocked(pid_t *child, char **argv)
{
    posix_spawnattr_t attributes;
    sigset_t none;
    int error = posix_spawnattr_init(&attributes);

    if (error)
        return error;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    error = posix_spawnp(child, argv[0], NULL, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

struct command {
    char **argv;
    int error, ending;
};

static void run(void *arg)
{
    struct command *command = arg;
    pid_t child = 0;

    command->error = spawn_unblocked(&child, command->argv);
    if (!command->error && waitpid(child, &command->ending, 0) < 0)
        command->error = errno;
}

int main(int argc, char **argv)
{
    struct executor_config config = executor_defaults();
    struct command command = {.argv = argv + 1};
    struct executor *pool;

    if (argc < 2) {
        fputs("usage: child-process COMMAND [ARGUMENT...]\n", stderr);
        return 2;
    }
    enum executor_status status = executor_create(&pool, &config);
    if (status == EXECUTOR_OK)
        status = executor_execute(pool, run, &command);
    executor_destroy(pool);
    if (status != EXECUTOR_OK || command.error) {
        fprintf(stderr, "child-process: %s: %s\n", argv[1],
                command.error ? strerror(command.error) : executor_strerror(status));
        return 1;
    }
    return WIFEXITED(command.ending) ? WEXITSTATUS(command.ending)
                                     : 128 + WTERMSIG(command.ending);
}
