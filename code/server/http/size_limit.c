#include "size_limit.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

enum {
    REQUEST_MEMORY = CONNECTION_MEMORY - 1024, /* the rest is for the response */
    FIELD_MEMORY = 64, /* MHD's record of one parameter, header or cookie */
};

static bool refuse_if_over(struct MHD_Connection *connection, size_t size,
                           unsigned status)
{
    if (size <= REQUEST_MEMORY)
        return false;

    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                     ->connect_fd;
    dprintf(socket, "HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Length: 0\r\n\r\n",
            status, MHD_get_reason_phrase_for(status));
    shutdown(socket, SHUT_WR); /* so that MHD cannot add a second response */
    return true;
}

bool refuse_if_target_too_large(struct MHD_Connection *connection, const char *target)
{
    size_t size = 0;

    for (const char *c = target; *c; c++)
        size += *c == '?' || *c == '&' ? 1 + FIELD_MEMORY : 1;
    return refuse_if_over(connection, size, MHD_HTTP_URI_TOO_LONG);
}

bool refuse_if_headers_too_large(struct MHD_Connection *connection)
{
    const char *cookies =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Cookie");
    int fields = MHD_get_connection_values(
        connection, MHD_HEADER_KIND | MHD_COOKIE_KIND | MHD_GET_ARGUMENT_KIND, NULL,
        NULL);
    size_t size =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
            ->header_size;

    size += (size_t)fields * FIELD_MEMORY;
    size += cookies ? strlen(cookies) : 0; /* MHD parses a copy */
    return refuse_if_over(connection, size, MHD_HTTP_REQUEST_HEADER_FIELDS_TOO_LARGE);
}
