/* An exchange is one request and its response. It joins the service to libmicrohttpd,
 * which these files call MHD.
 *
 * Only the event loop touches a connection. It suspends one that still has nothing to
 * send on its second turn. A worker with something to send leaves it in the exchange
 * and posts the exchange to the dispatcher, and the loop then resumes the connection.
 */
#ifndef SERVER_EXCHANGE_H
#define SERVER_EXCHANGE_H

#include "server/service/service.h"

#include <microhttpd.h>

struct dispatcher *dispatcher_create(struct service *service);
void dispatcher_destroy(struct dispatcher *dispatcher);

/* Ends the queued requests whose client has hung up, and resumes the connections of the
 * exchanges that have been posted. Call MHD_run next. */
void dispatcher_deliver(struct dispatcher *dispatcher);

/* Sleeps for up to `ms`, until there is something to deliver or `network` is readable.
 */
void dispatcher_sleep(struct dispatcher *dispatcher, int network, int ms);

/* Whether any response is still owed or on its way out. */
bool dispatcher_busy(const struct dispatcher *dispatcher);

/* libmicrohttpd's callbacks. Their first argument is the dispatcher. */
void *exchange_begin(void *dispatcher, const char *target,
                     struct MHD_Connection *connection);
enum MHD_Result exchange_step(void *dispatcher, struct MHD_Connection *connection,
                              const char *path, const char *method, const char *version,
                              const char *upload, size_t *upload_size, void **state);
void exchange_closed(void *arg, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode why);

#endif
