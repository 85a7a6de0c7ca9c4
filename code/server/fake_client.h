/* A transport in memory, for the chapters and the tests. A fake client makes one
 * request; what it has been sent can be read when the stage is at rest. */
#ifndef SERVER_FAKE_CLIENT_H
#define SERVER_FAKE_CLIENT_H

#include "service/service.h"

struct fake_client {
    unsigned status; /* 0 until an answer or a stream begins */
    const char *content_type;
    int64_t retry_after_s;
    char *body;          /* all that has been sent so far; never NULL */
    size_t events;       /* of a stream, not counting the final one */
    bool finished;       /* the service has let go of the request */
    int64_t finished_ms; /* when, by stage_now_ms */
};

/* A service on a pool of its own on the stage. */
struct fake_server {
    struct executor *pool;
    struct service *service;
    struct fake_connection *connections; /* kept for fake_server_close */
};

struct fake_server *fake_server_open(struct executor_config pool,
                                     struct service_config service);

/* Stops the service and frees everything, clients included. */
void fake_server_close(struct fake_server *server);

/* Makes a request such as "GET /work?ms=500" and settles the stage. It takes at most
 * one parameter. */
struct fake_client *fake_request(struct fake_server *server, const char *request_line);

/* The same without settling, for a stage thread that plays the event loop. Use this
 * under caller-runs, where the call waits for the stage's clock. */
struct fake_client *fake_request_from_stage(struct fake_server *server,
                                            const char *request_line);

/* The client hangs up. Settles the stage. A queued request ends at the next sweep. */
void fake_client_leave(struct fake_client *client);

/* Moves the clock forward and then sweeps the queue, as the event loop would. */
void fake_server_advance(struct fake_server *server, int64_t ms);

#endif
