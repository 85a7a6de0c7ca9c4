#include "log.h"
#include "must.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LAST_LINES_MS = 500
};

struct copy {
    int from, to;
};

/* A failed write loses its lines: there is nowhere to report it. */
static void *copy_until_closed(void *arg)
{
    struct copy copy = *(struct copy *)arg;
    char text[4096];

    free(arg);
    for (ssize_t length; (length = read(copy.from, text, sizeof text)) > 0;)
        for (ssize_t done = 0, step = 1; done < length && step > 0; done += step)
            step = write(copy.to, text + done, (size_t)(length - done));
    close(copy.from);
    return NULL;
}

/* The thread takes no signals. It may be stuck in write, so nothing can join it. */
static void start_copying(struct copy *copy)
{
    sigset_t all, before;
    pthread_t thread;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int error = pthread_create(&thread, NULL, copy_until_closed, copy);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    must_start(error);
    pthread_detach(thread);
}

/* The buffer is a pair of sockets that only this process holds. */
FILE *log_open(int descriptor)
{
    int ends[2];
    FILE *log = NULL;

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 ||
        fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0 || !(log = fdopen(ends[0], "w")))
        die(EXIT_NO_RESOURCES, "cannot open the log: %s", strerror(errno));
    setvbuf(log, NULL, _IOLBF, BUFSIZ);

    struct copy *copy = must_allocate(1, sizeof *copy);
    *copy = (struct copy){ends[1], descriptor};
    start_copying(copy);
    return log;
}

/* The thread closes its end after its last write, which makes this end readable. */
void log_close(FILE *log)
{
    struct pollfd copied = {fileno(log), .events = POLLIN};

    shutdown(copied.fd, SHUT_WR);
    poll(&copied, 1, LAST_LINES_MS);
    fclose(log);
}
