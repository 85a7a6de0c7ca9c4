/* The limit on a request's line and headers.
 *
 * libmicrohttpd keeps a request, and builds its response's headers, in one block of
 * memory. It refuses a request that overflows the block. But if the query overflows it,
 * or too little is left for a response, version 0.9.75 closes the connection with no
 * reply. These functions catch those two cases and write the refusal themselves. */
#ifndef SERVER_SIZE_LIMIT_H
#define SERVER_SIZE_LIMIT_H

#include <microhttpd.h>
#include <stdbool.h>

enum {
    CONNECTION_MEMORY = 32 * 1024
};

/* Each returns true if it has refused the request. Call the first before MHD
 * parses the target (the path and query), and the second once it has the headers. */
bool refuse_if_target_too_large(struct MHD_Connection *connection, const char *target);
bool refuse_if_headers_too_large(struct MHD_Connection *connection);

#endif
