/* time-limit SECONDS COMMAND...: runs a command, and kills it and its children if it
 * takes longer. The status is then 124. POSIX systems need not have timeout(1). */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TOO_SLOW = 124,
    CANNOT_RUN = 127,
    SIGNALLED = 128, /* plus the signal's number, as in the shell */
};

static void wake(int signal)
{
    (void)signal;
}

int main(int argc, char **argv)
{
    static const int awaited[] = {SIGCHLD, SIGALRM, SIGINT, SIGTERM, SIGHUP};
    sigset_t signals, before;
    int heard, status;

    if (argc < 3) {
        fputs("usage: time-limit SECONDS COMMAND...\n", stderr);
        return CANNOT_RUN;
    }
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&signals, awaited[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    /* Without a handler, some systems discard this signal even while it is blocked. */
    sigaction(SIGCHLD,
              &(struct sigaction){.sa_handler = wake, .sa_flags = SA_NOCLDSTOP}, NULL);

    pid_t child = fork();
    if (child >= 0)
        setpgid(child, child); /* in both processes, since either may run first */
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        execvp(argv[2], argv + 2);
    }
    if (child <= 0) {
        perror(argv[2]);
        return CANNOT_RUN;
    }

    alarm((unsigned)strtoul(argv[1], NULL, 10));
    sigwait(&signals, &heard);
    if (heard != SIGCHLD)
        kill(-child, SIGKILL);
    waitpid(child, &status, 0);
    if (heard != SIGCHLD)
        return heard == SIGALRM ? TOO_SLOW : SIGNALLED + heard;
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}
